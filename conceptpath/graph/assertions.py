"""A graph's edges as columns of numbers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptpath.graph.relations import SYMMETRIC

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]


class Assertions(NamedTuple):
    """Concepts and relations are numbered in the sorted order of their names."""

    head: Ints
    relation: Ints
    tail: Ints
    weight: Floats

    def take(self, rows: NDArray[Any]) -> "Assertions":
        return Assertions(self.head[rows], self.relation[rows], self.tail[rows], self.weight[rows])

    def both_ways(self, relations: Sequence[str]) -> tuple[Ints, Ints, Ints]:
        """Source, label and target of each edge followed forwards, then of each followed backwards.

        A label is twice the relation's number, plus one for an inverse.
        """
        directed = np.array([name not in SYMMETRIC for name in relations], np.int16)
        forwards = self.relation.astype(np.int16) * np.int16(2)
        labels = np.concatenate([forwards, forwards + directed[self.relation]])
        return np.concatenate([self.head, self.tail]), labels, np.concatenate([self.tail, self.head])


def offsets_of(owners: Ints, count: int) -> Ints:
    """Where each owner's rows start once rows are sorted by owner, and where the last one's end."""
    return np.concatenate([[0], np.cumsum(np.bincount(owners, minlength=count))])
