"""What surrounds a concept: its edges, and the words of its gloss."""

import re

import numpy as np

from conceptpath.graph.assertions import Ints
from conceptpath.graph.index import Index

WORD = re.compile(r"[a-z]{3,}")


def edges_of(index: Index, concepts: Ints) -> tuple[Ints, Ints]:
    """For each edge of these, which of them it leaves, and its place in the index."""
    starts = index.offsets[concepts]
    counts = index.offsets[concepts + 1] - starts
    owners = np.repeat(np.arange(len(concepts)), counts)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(counts) + counts)[owners]


def words_of(gloss: str | None) -> list[str]:
    return list(dict.fromkeys(WORD.findall((gloss or "").lower())))
