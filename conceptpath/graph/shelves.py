"""The arrays that a `Catalogue` reads."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptpath.graph.assertions import Ints

Origin = tuple[str | None, str | None, str | None]
"""File, dataset and licence."""


@dataclass(frozen=True)
class Shelves:
    """Edges are numbered heaviest first, so any rising list of their numbers is in the order of a page."""

    # `COLUMNS` numbers for each edge, and the pieces of text that they pick.
    edges: Ints
    piece_bytes: NDArray[np.uint8]
    piece_offsets: Ints
    # A term is one spelling of a concept in URIs. They are sorted by concept.
    concepts: Ints
    # Each term's edges. Beside each: twice its relation, plus one if the term is its tail; the term's sense in it;
    # and the term at its other end.
    term_offsets: Ints
    term_edges: Ints
    labels: Ints
    senses: Ints
    others: Ints
    # Each relation's edges.
    relation_offsets: Ints
    relation_edges: Ints
    # The provenances that cite each of the directory's `citations`, and each one's place among its `origins`.
    citation_offsets: Ints
    citing: Ints
    origins: Ints
    # A `Directory`, as JSON.
    directory: NDArray[np.uint8]


class Directory(NamedTuple):
    starts: dict[str, int]
    """Where each kind of piece starts. A constant text is a kind of its own."""
    senses: list[str]
    """Sorted, each with a slash after it, as are `citations`."""
    citations: list[str]
    """`dataset` or `source`, and then a URI."""
    origins: list[Origin]
