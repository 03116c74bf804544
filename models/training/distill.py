"""Tunes a draft model to give the target's probabilities on text that the target wrote (arXiv:2310.08461)."""

import json
import math
from typing import Any

import torch
from torch import Tensor

from fitting import fit
from job import DEVICE, Job, fast_arithmetic, load_model, read_job
from writing import Text, written_text

# Suggestions are greedy, so the target's probabilities are sharpened towards its first choice.
SHARPNESS = 1.5
# The last layers. The backward pass ends with them, and the embedding, of which a folder uses little, cannot drift.
TUNED_SHARE = 1 / 3


@torch.inference_mode()
def acceptance(model: Any, text: Text, written: int) -> float:  # noqa: ANN401
    """The share of written tokens at which the draft model's first choice is the target's."""
    with fast_arithmetic():
        guesses = [model(part.to(DEVICE), logits_to_keep=written).logits.argmax(-1) for part in text.tokens.split(4)]
    return (torch.cat(guesses).cpu() == text.choices[:, -written:, 0]).float().mean().item()


def train(job: Job) -> None:
    assert job.draft
    training, held_out, _ = written_text(job)
    model = load_model(job.draft, torch.float32)
    model.requires_grad_(False)
    model.model.layers[-math.ceil(len(model.model.layers) * TUNED_SHARE) :].requires_grad_(True)
    before = acceptance(model, held_out, job.written_tokens)

    def loss_of(indices: Tensor) -> Tensor:
        logits = model(training.tokens[indices].to(DEVICE), use_cache=False).logits.float()
        choices, chances = training.choices[indices].to(DEVICE), training.chances[indices].to(DEVICE) ** SHARPNESS
        # Related models pad their vocabularies differently.
        own = logits.gather(-1, choices.clamp(max=logits.shape[-1] - 1)) - logits.logsumexp(-1, keepdim=True)
        loss: Tensor = -(own * chances / chances.sum(-1, keepdim=True)).sum(-1).mean()
        return loss

    fit(job, model, loss_of, len(training.tokens), batch=6, rate=1e-4, decay=0.0)
    after = acceptance(model, held_out, job.written_tokens)
    model.to(torch.bfloat16).save_pretrained(job.work_folder / "checkpoint")
    report = {"heldOutTokens": len(held_out.tokens) * job.written_tokens, "before": before, "after": after}
    (job.work_folder / "report.json").write_text(json.dumps(report), encoding="utf-8")


if __name__ == "__main__":
    train(read_job())
