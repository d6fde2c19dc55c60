"""What is asked of the stages, once a request's text and options are resolved."""

from typing import NamedTuple

from conceptpath.client.requests import Direction, Order, Source

CONVINCING = 0.5
# About how many of the generator's paths take as long as one that is judged.
JUDGING = 4
# `auto` weighs as many candidates whatever the limit, so that its first path does not depend on that.
WEIGHED = 10
# With a context, this many static paths are weighed against it first.
WEIGHED_IN_CONTEXT = 30


class End(NamedTuple):
    name: str
    forms: tuple[int, ...]
    """The concept, then its other inflections. None for a name outside the graph."""
    is_real: bool = True
    """False for a likely misspelling, and for nonsense."""


class Context(NamedTuple):
    text: str
    concepts: tuple[tuple[int, ...], ...]
    """The forms of each that it mentions."""


class Inquiry(NamedTuple):
    """How are these two connected?"""

    head: End
    tail: End
    source: Source
    limit: int = 10
    max_hops: int = 3
    relations: frozenset[str] | None = None
    direction: Direction = "both"
    new_concepts: bool = False
    vectors: bool = False
    order: Order = "confidence"
    context: Context | None = None

    @property
    def generates(self) -> bool:
        ends_will_do = self.head.name != self.tail.name and self.head.is_real and self.tail.is_real
        return self.source != "static" and ends_will_do

    @property
    def is_judged(self) -> bool:
        return self.generates and self.order == "confidence"

    @property
    def size(self) -> int:
        """The work that it takes, in generated paths."""
        paths = WEIGHED if self.source == "auto" else self.limit * (2 if self.source == "both" else 1)
        return JUDGING * max(paths, WEIGHED) if self.is_judged else paths


class Claim(NamedTuple):
    """Is this path sound?"""

    concepts: tuple[End, ...]
    steps: tuple[tuple[str, bool], ...]
    """Each hop's relation, and whether it is an inverse."""

    @property
    def size(self) -> int:
        """Each hop is judged, and a chain is read whole as well."""
        return JUDGING * (2 * len(self.steps) - 1)
