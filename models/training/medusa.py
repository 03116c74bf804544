"""Trains heads that guess further tokens from a frozen model's last hidden state (Medusa, arXiv:2401.10774).

Each head also sees the token before its own, as in Hydra (arXiv:2402.05109), and gives the hidden state that it
expects there. The model's own head turns that into a token. extension/runtime/heads.ts runs the same arithmetic.
"""

import json
from collections.abc import Iterator

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from fitting import fit
from job import DEVICE, Job, read_job
from writing import Text, written_text

HEADS = 3
# The engine scores these first rows of the vocabulary, and the rarer tokens that occur in the text.
SCORED_ROWS = 8192
# A training step scores the commonest tokens and its own labels.
COMMON_TOKENS = 2048
# The first tokens of a passage are attention sinks, with hidden states unlike any other.
FIRST_ROW = 4
STATE_LOSS = 3.0


class Head(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.skip, self.up, self.down = (
            nn.Linear(2 * width, width),
            nn.Linear(2 * width, width),
            nn.Linear(width, width),
        )

    def forward(self, state: Tensor, token: Tensor) -> Tensor:
        both = torch.cat([functional.dropout(state, 0.2, self.training), token], dim=-1)
        guess: Tensor = self.skip(both) + self.down(functional.silu(self.up(both)))
        return guess


class Heads(nn.Module):
    """Works on hidden states that are standardised channel by channel."""

    def __init__(self, text: Text, vocabulary: Tensor) -> None:
        super().__init__()
        sample = text.hidden[:256, FIRST_ROW:].flatten(0, 1).float().to(DEVICE)
        self.mean, self.deviation = sample.mean(0), sample.std(0) + 1e-3
        self.vocabulary, self.token_scale = vocabulary, 1 / vocabulary.std()
        self.heads = nn.ModuleList(Head(vocabulary.shape[1]) for _ in range(HEADS)).to(DEVICE)

    def standardised(self, hidden: Tensor) -> Tensor:
        return (hidden.to(DEVICE).float() - self.mean) / self.deviation

    def guesses(self, text: Text, passages: Tensor, rows: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """For each head: its state, the target's own state there, and the target's choice."""
        state = self.standardised(text.hidden[passages, rows])
        for ahead, head in enumerate(self.heads, 1):
            at = (passages, rows + ahead)
            state = head(state, self.vocabulary[text.tokens[at].to(DEVICE)] * self.token_scale)
            yield state, self.standardised(text.hidden[at]), text.choices[at][:, 0].to(DEVICE)

    def logits(self, state: Tensor, tokens: Tensor) -> Tensor:
        return functional.linear(state * self.deviation + self.mean, self.vocabulary[tokens])

    def exported(self) -> dict[str, Tensor]:
        tensors = {name: value.clone() for name, value in self.heads.state_dict().items()}
        for name, value in tensors.items():
            if name.endswith(("skip.weight", "up.weight")):
                value[:, len(self.mean) :] *= self.token_scale
        return {**tensors, "mean": self.mean, "deviation": self.deviation, "head": self.vocabulary[:SCORED_ROWS]}


@torch.inference_mode()
def accuracy(heads: Heads, text: Text, first_row: int) -> list[dict[str, float]]:
    """How often the target's choice is a head's first guess or among its first three, given the tokens before."""
    rows = torch.arange(first_row, text.tokens.shape[1] - HEADS)
    common = torch.arange(min(SCORED_ROWS, len(heads.vocabulary)))
    hits = torch.zeros(HEADS, 3)
    for passage, tokens in enumerate(text.tokens):
        scored = torch.cat([common, tokens[: first_row + 1]]).unique().to(DEVICE)
        for head, (state, _, choice) in enumerate(heads.guesses(text, torch.full_like(rows, passage), rows)):
            hits[head] += (scored[heads.logits(state, scored).topk(3).indices] == choice[:, None]).sum(0).cpu()
    return [{"top1": row[0].item(), "top3": row.sum().item()} for row in hits / (len(rows) * len(text.tokens))]


def train(job: Job) -> None:
    training, held_out, vocabulary = written_text(job)
    heads = Heads(training, vocabulary)
    common = training.choices[..., 0].flatten().bincount().argsort(descending=True)[:COMMON_TOKENS].to(DEVICE)
    rows = training.tokens.shape[1] - HEADS - FIRST_ROW

    def loss_of(indices: Tensor) -> Tensor:
        losses = []
        for state, wanted, choice in heads.guesses(training, indices // rows, FIRST_ROW + indices % rows):
            scored, places = torch.cat([choice, common]).unique(return_inverse=True)
            token_loss = functional.cross_entropy(heads.logits(state, scored), places[: len(choice)])
            losses.append(token_loss + STATE_LOSS * functional.mse_loss(state.float(), wanted))
        return torch.stack(losses).mean()

    fit(job, heads, loss_of, len(training.tokens) * rows, batch=512, rate=1e-3, decay=0.1)
    save_file(heads.exported(), job.work_folder / "heads.safetensors")
    first_row = held_out.tokens.shape[1] - job.written_tokens - 1
    report = {"heldOutTokens": len(held_out.tokens) * job.written_tokens, "heads": accuracy(heads, held_out, first_row)}
    (job.work_folder / "report.json").write_text(json.dumps(report), encoding="utf-8")


if __name__ == "__main__":
    train(read_job())
