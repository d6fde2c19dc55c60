"""How often each concept of the training walks took part in each relation.

GPT-2 sees most edges once at best, and does not retain that `kitchen` is where things are found rather
than a kind of thing. These counts do, and they sharpen its choice of relation. They say nothing of
which concepts were joined, and they are stored under hashes, with the weights.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from conceptpath.base.hashing import text_hash
from conceptpath.generator.model import Readings
from conceptpath.generator.spelling import reverse
from conceptpath.graph.walk_files import Walk

# Chosen on ConceptNet's calibration pairs, where anything from 0.3 to 0.7 does about as well.
WEIGHT = 0.5
COLUMNS = {"concepts": torch.int32, "labels": torch.int16, "counts": torch.uint8}

RoleCounts = Counter[tuple[int, str]]
"""By a concept's key and a label."""


def key_of(name: str) -> int:
    return text_hash(name) >> 33


def roles_of(tensors: dict[str, torch.Tensor], labels: Sequence[str]) -> RoleCounts:
    rows = zip(*(tensors[f"roles.{name}"].tolist() for name in COLUMNS), strict=True)
    return Counter({(concept, labels[label]): count for concept, label, count in rows})


def count_roles(walks: Sequence[Walk], labels: Sequence[str], inherited: RoleCounts) -> dict[str, torch.Tensor]:
    numbers, opposites = {label: n for n, label in enumerate(labels)}, {label: reverse(label) for label in labels}
    hops = {(walk[at - 1], walk[at], walk[at + 1]) for walk in walks for at in range(1, len(walk), 2)}
    hops |= {(there, opposites[label], here) for here, label, there in hops}
    # The larger of two counts, not their sum: both may come from the same edges.
    counts = Counter((key_of(here), label) for here, label, _ in hops) | inherited
    rows = torch.tensor(sorted((key, numbers[label], min(n, 255)) for (key, label), n in counts.items()))  # (roles, 3)
    return {f"roles.{name}": rows[:, at].to(kind).contiguous() for at, (name, kind) in enumerate(COLUMNS.items())}


class Roles:
    def __init__(self, tensors: dict[str, Tensor], labels: Sequence[str], device: torch.device) -> None:
        keys, numbers, counts = (tensors[f"roles.{n}"].numpy() for n in COLUMNS)
        shares = np.bincount(numbers, counts, len(labels)) / counts.sum()
        bonuses = (WEIGHT * np.log1p(counts / shares[numbers])).astype(np.float32)
        # Padded, so that a window of as many rows as there are labels fits at any place.
        self._keys, self._numbers, self._bonuses = (
            functional.pad(torch.as_tensor(column, device=device), (0, len(labels)), value=filling)
            for column, filling in ((keys.astype(np.int64), 1 << 31), (numbers.astype(np.int64), 0), (bonuses, 0))
        )
        self._window = torch.arange(len(labels), device=device)
        self._opposites = torch.tensor([labels.index(reverse(label)) for label in labels], device=device)
        self._labels, self._priors = labels, torch.as_tensor(np.log(shares + 1e-12), device=device)

    def leaving(self, keys: Tensor) -> Tensor:
        """(keys, labels): how much likelier each relation is out of these concepts, as a logit."""
        rows = torch.searchsorted(self._keys, keys.contiguous())[:, None] + self._window
        bonuses = self._bonuses[rows] * (self._keys[rows] == keys[:, None])
        return torch.zeros_like(bonuses).scatter_add_(1, self._numbers[rows], bonuses)

    def of_pairs(self, pairs: Sequence[tuple[str, str]]) -> tuple[Tensor, Tensor]:
        """The same out of each head, and into each tail."""
        keys = np.array([key_of(name) for pair in pairs for name in pair], np.int64)
        bonuses = self.leaving(torch.as_tensor(keys, device=self._keys.device))
        return bonuses[::2], bonuses[1::2, self._opposites]

    def likeliest(self, pairs: Sequence[tuple[str, str]]) -> list[str]:
        """The labels that the counts alone suggest, by naive Bayes."""
        evidence = torch.add(*self.of_pairs(pairs)) / WEIGHT + self._priors
        return [self._labels[number] for number in evidence.argmax(1).tolist()]


def sharpen(readings: Readings, leaving: Tensor | float = 0, entering: Tensor | float = 0) -> Readings:
    """With the relations as log-probabilities, weighted by what this concept and the tail are known for."""
    arrival, onward = readings.arrival + leaving + entering, readings.onward + leaving
    return readings._replace(arrival=arrival.log_softmax(1), onward=onward.log_softmax(1))
