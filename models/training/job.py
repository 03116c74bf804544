"""What `foredraft train` asks for, and the hardware that does it."""

import json
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM
from transformers.utils.logging import disable_progress_bar

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass
class Job:
    target: str
    """A hub id or a folder, as is `draft`."""
    draft: str | None
    prompts: dict[str, list[list[int]]]
    """Token ids, all of one length, under "training" and "heldOut"."""
    written_tokens: int
    epochs: int
    threads: int
    text_folder: Path
    """Keeps what the target has written, for every job with the same prompts."""
    work_folder: Path
    """Keeps this job's progress, and takes its results."""


def read_job() -> Job:
    data = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    torch.set_num_threads(data["threads"])
    torch.manual_seed(0)
    return Job(**{**data, "text_folder": Path(data["text_folder"]), "work_folder": Path(data["work_folder"])})


@cache
def fast_type() -> torch.dtype:
    """bfloat16 where the hardware has it. Elsewhere it is emulated, and far slower than float32."""
    if DEVICE.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32

    def seconds(dtype: torch.dtype) -> float:
        square = torch.ones(512, 512, dtype=dtype)
        start = time.perf_counter()
        torch.mm(square, square)
        return time.perf_counter() - start

    return min((torch.bfloat16, torch.float32), key=lambda dtype: min(seconds(dtype) for _ in range(5)))


def fast_arithmetic() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=fast_type() == torch.bfloat16)


def load_model(source: str, dtype: torch.dtype) -> Any:  # noqa: ANN401 (its class depends on the checkpoint)
    disable_progress_bar()
    model: Any = AutoModelForCausalLM.from_pretrained(source, dtype=dtype, use_safetensors=True)
    return model.to(DEVICE)


def save_atomically(value: object, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    torch.save(value, partial)
    partial.replace(path)


class Progress:
    """Prints a line every few seconds, and at the end."""

    def __init__(self, stage: str, total: int, done: int = 0) -> None:
        self.stage, self.total, self.first = stage, total, done
        self.started = self.printed = time.monotonic()

    def show(self, done: int, note: str = "") -> None:
        now = time.monotonic()
        if now - self.printed < 10 and done < self.total:
            return
        self.printed = now
        minutes = (now - self.started) / (done - self.first) * (self.total - done) / 60
        print(f"{self.stage}: {done} of {self.total}, about {minutes:.0f} min left{note}", file=sys.stderr)
