"""Tuning any encoder on entailment corpora. The result is an ordinary entailment checkpoint."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from pydantic import BaseModel
from torch import Tensor
from torch.nn import functional

from conceptpath.base.errors import InvalidRequest
from conceptpath.models.encoder import Encoder
from conceptpath.models.loop import Score
from conceptpath.models.tokens import Joiner, Tokens
from conceptpath.models.tuning import TaskModel, Tuning, split_for_training
from conceptpath.tasks.entailment.corpora import Pair, read_pairs
from conceptpath.tasks.folders import check_destination, finish_run

SET_ASIDE = 0.05


class Corpora(BaseModel):
    pairs: dict[str, int]


class Example(NamedTuple):
    tokens: Tokens
    label: int

    @property
    def length(self) -> int:
        return len(self.tokens.ids)


class NliModel(TaskModel):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        return {"loss": functional.cross_entropy(*self._logits_and_labels(examples))}

    def score(self, examples: Sequence[Example]) -> Score:
        logits, labels = self._logits_and_labels(examples)
        return Score(
            accuracy=(logits.argmax(1) == labels).double().mean().item(),
            merit=logits.softmax(1).gather(1, labels[:, None]).mean().item(),
            chance=max(Counter(labels.tolist()).values()) / len(labels),
        )

    def _logits_and_labels(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        logits = self.encoder.logits(self.encoder([example.tokens for example in examples]))
        return logits, torch.tensor([example.label for example in examples], device=logits.device)


def train_nli(tuning: Tuning, files: Sequence[Path], out: Path) -> None:
    pairs, counts = [], {}
    for file in files:
        some, skipped = read_pairs(file)
        pairs += some
        counts[file.name] = len(some)
        tuning.report(f"{file}: {len(some):,} pairs{f', and {skipped:,} with no agreed label' if skipped else ''}.")
    check_destination(out)
    model = NliModel(tuning.new_encoder())
    parts = split_for_training(pairs, [pair.premise for pair in pairs], tuning.recipe.fraction, SET_ASIDE)
    learnt, aside = (_fitting(model.encoder.joiner, part) for part in parts)
    if overlong := sum(map(len, parts)) - len(learnt) - len(aside):
        tuning.report(f"Left out {overlong:,} pairs that are longer than the encoder's window.")
    if not learnt:
        raise InvalidRequest("No pair fits the encoder's window.")
    at = tuning.tune(model, learnt, (lambda: model.score(aside)) if aside else None)
    finish_run(tuning, out, "nli", model, at, Corpora(pairs=counts))
    tuning.report(f"Use it with --encoder {out}.")


def _fitting(joiner: Joiner, pairs: Sequence[Pair]) -> list[Example]:
    spelt = (([joiner.ids(pair.premise), joiner.ids(pair.hypothesis)], pair.label) for pair in pairs)
    return [Example(joiner.join(parts), label) for parts, label in spelt if sum(map(len, parts)) <= joiner.room(2)]
