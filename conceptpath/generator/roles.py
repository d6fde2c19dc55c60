"""How often each concept of the training walks took part in each relation.

GPT-2 sees most edges once at best, and does not retain that `kitchen` is where things are found rather
than a kind of thing. These counts do, and they sharpen its choice of relation. They say nothing of
which concepts were joined, and they are stored under hashes, with the weights.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from conceptpath.base.hashing import text_hash
from conceptpath.generator.network import Reading
from conceptpath.generator.spelling import reverse
from conceptpath.graph.walk_files import Walk

# Chosen on ConceptNet's calibration pairs, where anything from 0.3 to 0.7 does about as well.
WEIGHT = 0.5
COLUMNS = {"concepts": torch.int32, "labels": torch.int16, "counts": torch.uint8}

RoleCounts = Counter[tuple[int, str]]
"""By a concept's key and a label."""


def _key(name: str) -> np.int32:
    return np.int32(text_hash(name) >> 33)


def roles_of(tensors: dict[str, torch.Tensor], labels: Sequence[str]) -> RoleCounts:
    rows = zip(*(tensors[f"roles.{name}"].tolist() for name in COLUMNS), strict=True)
    return Counter({(concept, labels[label]): count for concept, label, count in rows})


def count_roles(walks: Sequence[Walk], labels: Sequence[str], inherited: RoleCounts) -> dict[str, torch.Tensor]:
    numbers, opposites = {label: n for n, label in enumerate(labels)}, {label: reverse(label) for label in labels}
    hops = {(walk[at - 1], walk[at], walk[at + 1]) for walk in walks for at in range(1, len(walk), 2)}
    hops |= {(there, opposites[label], here) for here, label, there in hops}
    # The larger of two counts, not their sum: both may come from the same edges.
    counts = Counter((int(_key(here)), label) for here, label, _ in hops) | inherited
    rows = torch.tensor(sorted((key, numbers[label], min(n, 255)) for (key, label), n in counts.items()))  # (roles, 3)
    return {f"roles.{name}": rows[:, at].to(kind).contiguous() for at, (name, kind) in enumerate(COLUMNS.items())}


class Roles:
    def __init__(self, tensors: dict[str, torch.Tensor], labels: Sequence[str]) -> None:
        self._concepts, self._labels, counts = (tensors[f"roles.{n}"].numpy() for n in COLUMNS)
        shares = np.bincount(self._labels, counts, len(labels)) / counts.sum()
        self._names, self._shares = labels, shares
        self._bonuses = WEIGHT * np.log1p(counts / shares[self._labels])
        self._opposites = np.array([labels.index(reverse(label)) for label in labels])

    def sharpen(self, reading: Reading, here: str, tail: str) -> Reading:
        """The reading at the end of `here`, with its relations weighted by what both concepts are known for."""
        own = self._bonus(here)
        arrival, onward = reading.arrival + own + self._bonus(tail)[self._opposites], reading.onward + own
        return reading._replace(arrival=_normalised(arrival), onward=_normalised(onward))

    def likeliest(self, head: str, tail: str) -> str:
        """The label that the counts alone suggest, by naive Bayes."""
        evidence = (self._bonus(head) + self._bonus(tail)[self._opposites]) / WEIGHT
        return self._names[int(np.argmax(evidence + np.log(self._shares + 1e-12)))]

    def _bonus(self, name: str) -> NDArray[Any]:
        key = _key(name)
        rows = slice(self._concepts.searchsorted(key), self._concepts.searchsorted(key, "right"))
        bonus = np.zeros(len(self._opposites))
        bonus[self._labels[rows]] = self._bonuses[rows]
        return bonus


def _normalised(logits: NDArray[Any]) -> NDArray[Any]:
    return np.subtract(logits, np.log(np.exp(logits).sum()))  # type: ignore[no-any-return]
