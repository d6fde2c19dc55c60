"""What is asked about one pair of concepts, once its text and options are resolved."""

from typing import NamedTuple

from conceptpath.client.requests import Direction, Source

CONVINCING = 0.5


class End(NamedTuple):
    name: str
    forms: tuple[int, ...]
    """The concept, then its other inflections. None for a name outside the graph."""
    is_real: bool = True
    """False for a likely misspelling, and for nonsense."""


class Inquiry(NamedTuple):
    head: End
    tail: End
    source: Source
    limit: int
    max_hops: int
    relations: frozenset[str] | None
    direction: Direction
    new_concepts: bool
    vectors: bool

    @property
    def size(self) -> int:
        """About how many paths the networks will read for it."""
        return self.limit * (2 if self.vectors and self.source != "generated" else 1)
