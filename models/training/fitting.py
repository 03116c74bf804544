"""The training loop. A run that is stopped goes on from its last saved step."""

import math
import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn

from job import Job, Progress, fast_arithmetic, save_atomically

SAVE_EVERY_SECONDS = 120
WARM_UP_SHARE = 0.05


def fit(
    job: Job, module: nn.Module, loss_of: Callable[[Tensor], Tensor], count: int, batch: int, rate: float, decay: float
) -> None:
    """`loss_of` takes the indices of a batch, out of `count` examples."""
    weights = {name: weight for name, weight in module.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(weights.values(), rate, betas=(0.9, 0.95), weight_decay=decay, fused=True)
    order = torch.Generator().manual_seed(0)
    batches = [part for _ in range(job.epochs) for part in torch.randperm(count, generator=order).split(batch)]
    path, done = job.work_folder / "progress.pt", 0
    if path.exists():
        saved = torch.load(path, map_location="cpu")
        module.load_state_dict(saved["weights"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["done"]
        print(f"resuming after step {done} of {len(batches)}", file=sys.stderr)

    progress, saved_at = Progress("training", len(batches), done), time.monotonic()
    module.train()
    for step, indices in enumerate(batches[done:], done + 1):
        torch.manual_seed(step)
        share = step / (len(batches) + 1)
        optimizer.param_groups[0]["lr"] = rate * min(share / WARM_UP_SHARE, (1 + math.cos(math.pi * share)) / 2)
        with fast_arithmetic():
            loss = loss_of(indices)
        if not loss.isfinite():
            sys.exit(f"Training diverged at step {step}.")
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        progress.show(step, f", loss {loss.item():.3f}")
        if time.monotonic() - saved_at > SAVE_EVERY_SECONDS or step == len(batches):
            save_atomically({"weights": weights, "optimizer": optimizer.state_dict(), "done": step}, path)
            saved_at = time.monotonic()
    module.eval()
