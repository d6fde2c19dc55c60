"""The one training loop. A task supplies a model that returns its loss, and a batch for any number."""

import os
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import torch
from accelerate import Accelerator
from accelerate.utils import send_to_device

from conceptpath.models.checkpoints import Position, load_checkpoint, save_checkpoint, trained_parameters
from conceptpath.models.devices import choose_device, has_bfloat16

WARM_UP = 0.02
COOL_DOWN = 0.6
REPORT_SECONDS = 30
CHECKPOINT_SECONDS = 60
PATIENCE = 3
NEAR_CHANCE = 0.03


@dataclass(frozen=True)
class Budget:
    """Training ends at whichever of the two comes first."""

    steps: int | None = None
    minutes: float | None = None

    def spent(self, at: Position) -> float:
        return max(at.steps / self.steps if self.steps else 0, at.seconds / 60 / self.minutes if self.minutes else 0)


class Score(NamedTuple):
    accuracy: float
    merit: float
    """The mean probability given to the right answer. On few examples it is steadier than accuracy."""
    chance: float


class Validation(NamedTuple):
    """The weights of the best check are kept, and training stops once `PATIENCE` checks have not beaten it."""

    score: Callable[[], Score]
    every: int


def start(device_name: str) -> Accelerator:
    device = choose_device(device_name)
    if device.index is not None:
        os.environ["ACCELERATE_TORCH_DEVICE"] = str(device)
    return Accelerator(cpu=device.type == "cpu", mixed_precision="bf16" if has_bfloat16(device) else "no")


def train(
    accelerator: Accelerator,
    model: torch.nn.Module,
    parameter_groups: list[dict[str, Any]],
    batch: Callable[[int], Any],
    budget: Budget,
    checkpoint: Path,
    report: Callable[[str], None],
    validation: Validation | None = None,
) -> Position:
    """`model(batch)` returns its "loss" and any other figures to report. Resumes from `checkpoint`."""
    model.to(accelerator.device).train()
    optimizer = torch.optim.AdamW(parameter_groups, betas=(0.9, 0.99), weight_decay=0.0, fused=True)
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    seed = torch.initial_seed()
    at, best = load_checkpoint(checkpoint, model, optimizer)
    wrapped = accelerator.prepare_model(model)
    leads = accelerator.is_main_process
    if at.steps and leads:
        report(f"Resuming after step {at.steps:,}.")

    figures: defaultdict[str, list[float]] = defaultdict(list)
    reported = saved = at.seconds
    while (spent := budget.spent(at)) < 1 and not _stalled(at):
        began = time.monotonic()
        scale = min((spent + 1e-3) / WARM_UP, 1, (1 - spent) / COOL_DOWN)
        for group, rate in zip(optimizer.param_groups, peak_rates, strict=True):
            group["lr"] = rate * scale
        number = at.steps * accelerator.num_processes + accelerator.process_index
        torch.manual_seed(hash((seed, number)))
        results = wrapped(send_to_device(batch(number), accelerator.device))
        accelerator.backward(results["loss"])
        accelerator.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

        for name, value in results.items():
            figures[name].append(value.item())
        # Every process adds the same time, so that all stop on the same step.
        elapsed = torch.tensor(time.monotonic() - began, device=accelerator.device)
        at.seconds += accelerator.reduce(elapsed, "mean").item()
        at.steps += 1
        at.losses.append(round(figures["loss"][-1], 4))
        ended = budget.spent(at) >= 1
        if leads and (ended or at.seconds - reported >= REPORT_SECONDS):
            report(_progress(at, min(budget.spent(at), 1), figures))
            figures.clear()
            reported = at.seconds
        if validation and (ended or at.steps % validation.every == 0):
            _check(accelerator, model, validation, at, report if leads else lambda line: None)
            if at.best_check == len(at.checks) - 1:
                best = {name: value.to("cpu", copy=True) for name, value in trained_parameters(model).items()}
        if leads and (ended or _stalled(at) or at.seconds - saved >= CHECKPOINT_SECONDS):
            save_checkpoint(checkpoint, model, optimizer, at, best)
            saved = at.seconds
    model.load_state_dict(best, strict=False)
    accelerator.wait_for_everyone()
    return at


def _stalled(at: Position) -> bool:
    return len(at.checks) - 1 - at.best_check >= PATIENCE


def _check(
    accelerator: Accelerator, model: torch.nn.Module, validation: Validation, at: Position, say: Callable[[str], None]
) -> None:
    model.eval()
    with torch.no_grad():
        # Averaged, so that every process keeps the same weights and stops together.
        score = Score(*accelerator.reduce(torch.tensor(validation.score(), device=accelerator.device), "mean").tolist())
    model.train()
    at.checks.append({"step": at.steps, "accuracy": round(score.accuracy, 4), "merit": score.merit})
    say(f"Step {at.steps:,}: {score.accuracy:.1%} right on the examples set aside.")
    if max(check["accuracy"] for check in at.checks) <= score.chance + NEAR_CHANCE:
        say(f"Warning: that is still at chance ({score.chance:.0%}). Try more data, or a lower --learning-rate.")
    if _stalled(at):
        say(f"Stopping early, and keeping the weights of step {at.checks[at.best_check]['step']:,}.")


def _progress(at: Position, spent: float, figures: dict[str, list[float]]) -> str:
    left = timedelta(seconds=round(at.seconds * (1 - spent) / spent))
    means = ", ".join(f"{name} {fmean(values):.3f}" for name, values in figures.items())
    return f"{spent:4.0%}  step {at.steps:,}, {means}, {left} left"
