"""Has the frozen target continue each prompt, and keeps what it thought at every token."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from job import DEVICE, Job, Progress, fast_type, load_model, save_atomically

BATCH = 32
TOP = 8
# Greedy text soon falls into loops, which teach nothing. The labels are still the target's first choices.
TEMPERATURE = 0.7


@dataclass
class Text:
    """N passages of L tokens. Row t of the others is about the token that follows token t."""

    tokens: Tensor  # [N, L]
    hidden: Tensor  # [N, L, width], the head's input
    choices: Tensor  # [N, L, TOP], the likeliest first
    chances: Tensor  # [N, L, TOP]


def attend(_: nn.Module, query: Tensor, key: Tensor, value: Tensor, *__: object, **___: object) -> tuple[Tensor, None]:
    """Unpadded causal attention. For one token on a CPU, two plain products are five times as fast as PyTorch's."""
    batch, heads, length, width = query.shape
    if length > 1:
        attended = nn.functional.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)
        return attended.transpose(1, 2), None
    grouped = query.reshape(batch, key.shape[1], -1, width) * width**-0.5
    return ((grouped @ key.mT).softmax(-1) @ value).reshape(batch, 1, heads, width), None


@torch.inference_mode()
def write_batch(model: Any, prompts: Tensor, count: int) -> dict[str, Tensor]:  # noqa: ANN401
    parts: dict[str, list[Tensor]] = {"tokens": [], "hidden": [], "choices": [], "chances": []}
    tokens, cache = prompts.to(DEVICE), None
    for _ in range(count + 1):
        output = model.model(tokens, cache=cache, use_cache=True)
        cache, hidden = output.cache, output.last_hidden_state
        tops = [model.lm_head(rows).float().softmax(-1).topk(TOP) for rows in hidden.split(8, dim=1)]
        chances, choices = (torch.cat(values, dim=1) for values in zip(*tops, strict=True))
        for name, value in zip(parts, (tokens, hidden.bfloat16(), choices, chances), strict=True):
            parts[name].append(value.cpu())
        tokens = choices[:, -1].gather(1, torch.multinomial(chances[:, -1] ** (1 / TEMPERATURE), 1))
    return {name: torch.cat(values, dim=1) for name, values in parts.items()}


def written_text(job: Job) -> tuple[Text, Text, Tensor]:
    """The training text, the held-out text and the target's head [vocabulary, width]. It resumes batch by batch."""
    batches = {
        job.text_folder / f"{split}-{first:06}.pt": prompts[first : first + BATCH]
        for split, prompts in job.prompts.items()
        for first in range(0, len(prompts), BATCH)
    }
    model = load_model(job.target, fast_type())
    AttentionInterface.register("grouped", attend)
    model.set_attn_implementation("grouped")
    missing = [path for path in batches if not path.exists()]
    done = len(batches) - len(missing)
    progress = Progress("writing", len(batches), done)
    for number, path in enumerate(missing, done + 1):
        torch.manual_seed(number)
        save_atomically(write_batch(model, torch.tensor(batches[path]), job.written_tokens), path)
        progress.show(number)

    def joined(split: str) -> Text:
        parts = [torch.load(path) for path in batches if path.name.startswith(split)]
        return Text(**{name: torch.cat([part[name] for part in parts]) for name in parts[0]})

    return joined("training"), joined("heldOut"), model.lm_head.weight.detach().float()
