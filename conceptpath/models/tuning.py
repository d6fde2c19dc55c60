"""Tuning an encoder with the shared loop."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path
from typing import Any, Protocol

from accelerate.utils import set_seed
from torch import nn

from conceptpath.base.errors import InvalidRequest, ModelUnavailable
from conceptpath.base.hashing import text_hash
from conceptpath.models import loop
from conceptpath.models.batches import Epochs
from conceptpath.models.checkpoints import Position, trained_parameters
from conceptpath.models.encoder import Encoder
from conceptpath.models.folds import sample_groups
from conceptpath.models.recipe import Recipe

ADAPTER_RATE, FULL_RATE, HEAD_RATE = 5e-4, 3e-5, 1e-3
CHECKS_PER_EPOCH = 2
MOST_SET_ASIDE = 300


class Example(Protocol):
    @property
    def length(self) -> int: ...


class TaskModel(nn.Module):
    """Called on a list of its examples, it returns their "loss"."""

    encoder: Encoder

    def begin_tuning(self) -> None:
        self.encoder.begin_tuning()

    def end_tuning(self) -> None:
        self.encoder.end_tuning()


def split_for_training[Item](
    items: Sequence[Item], groups: Sequence[Hashable], fraction: float, aside: float, last: bool = False
) -> tuple[list[Item], list[Item]]:
    """`fraction` of the items, split into those to learn from and those set aside to choose a checkpoint on.

    With `last`, they are those that the rest of the fraction would leave out.
    """
    drawn = sample_groups(groups, round(len(items) * round(1 - fraction if last else fraction, 9)))
    used = sorted(set(range(len(items))) - drawn if last else drawn)
    if not used:
        raise InvalidRequest(f"--fraction {fraction} leaves none of the {len(items):,} examples.")
    apart = sample_groups([groups[place] for place in used], min(round(len(used) * aside), MOST_SET_ASIDE))
    return [items[p] for at, p in enumerate(used) if at not in apart], [items[used[at]] for at in sorted(apart)]


class Tuning:
    """One run, which may tune several models. Their checkpoints are kept until `forget`, so that it can resume."""

    def __init__(self, recipe: Recipe, checkpoints: Path, report: Callable[[str], None]) -> None:
        self.recipe, self._checkpoints = recipe, checkpoints
        self._accelerator = loop.start(recipe.device)
        self.leads: bool = self._accelerator.is_main_process
        self.report = report if self.leads else lambda line: None
        self.leader_first = self._accelerator.main_process_first
        self._files: list[Path] = []

    def new_encoder(self) -> Encoder:
        set_seed(self.recipe.seed)
        device = self._accelerator.device
        return Encoder(self.recipe.encoder, "cpu" if device.type == "cpu" else str(device), self.recipe.full)

    def tune(
        self, model: TaskModel, examples: Sequence[Example], score: Callable[[], loop.Score] | None, identity: str = ""
    ) -> Position:
        """`identity` is whatever else than the examples' `repr` decides the result."""
        recipe, processes = self.recipe, self._accelerator.num_processes
        model.begin_tuning()
        # The weights, since an encoder's folder, or an adapter to go on from, may be replaced under the same name.
        weights = [value.flatten()[:8].tolist() for value in model.encoder.parameters()]
        run = text_hash(f"{replace(recipe, device='')} {processes} {weights} {identity} {examples}")
        self._files.append(checkpoint := self._checkpoints / f"task-{run:016x}.safetensors")
        epochs = Epochs([example.length for example in examples], recipe.batch_size, recipe.seed)
        steps = epochs.batches / processes
        at = loop.train(
            self._accelerator,
            model,
            self._parameter_groups(model),
            lambda number: [examples[place] for place in epochs(number)],
            loop.Budget(steps=ceil(steps * recipe.epochs)),
            checkpoint,
            self.report,
            score and loop.Validation(score, ceil(steps / CHECKS_PER_EPOCH)),
        )
        if not all(value.isfinite().all() for value in trained_parameters(model).values()):
            raise ModelUnavailable("Training diverged, so nothing was saved. Use a lower --learning-rate.")
        self._accelerator.unwrap_model(model, keep_fp32_wrapper=False).eval()
        self._accelerator.free_memory()
        model.end_tuning()
        return at

    def forget(self) -> None:
        self._accelerator.end_training()
        for file in self._files if self.leads else ():
            file.unlink(missing_ok=True)

    def _parameter_groups(self, model: TaskModel) -> list[dict[str, Any]]:
        rate = self.recipe.learning_rate or (FULL_RATE if self.recipe.full else ADAPTER_RATE)
        # An entailment checkpoint's own head is moved no faster than in full tuning.
        gentle = not self.recipe.full and model.encoder.knows_entailment
        rates: dict[float, list[nn.Parameter]] = {}
        for name, value in model.named_parameters():
            if not name.startswith("encoder."):
                rates.setdefault(HEAD_RATE, []).append(value)
            elif value.requires_grad:
                slowed = FULL_RATE / ADAPTER_RATE if gentle and "lora_" not in name else 1
                rates.setdefault(rate * slowed, []).append(value)
        return [{"params": values, "lr": own} for own, values in rates.items()]
