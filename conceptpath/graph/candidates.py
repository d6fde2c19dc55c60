"""A path as every stage hands it on, from search to serialisation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from conceptpath.graph import relations

Route = tuple[str, ...]
"""A path as a walk spells it: concept, relation, concept and so on."""


class Hop(NamedTuple):
    relation: str
    inverse: bool
    weight: float | None
    """None if the hop is not on record."""
    probability: float = 0.0
    trusted: bool = False
    """Whether it is one of the user's own assertions."""


@dataclass(slots=True)
class Candidate:
    source: Literal["static", "generated", "given"]
    score: float
    """From the search that proposed it. Scores compare only within a source."""
    concepts: list[str]
    hops: list[Hop]
    confidence: float = 0.0
    vector: bytes | None = None
    relevance: float | None = None
    """To the text that the request gave, if it gave one."""

    @property
    def worth(self) -> float:
        return self.confidence if self.relevance is None else self.confidence * self.relevance

    @property
    def route(self) -> Route:
        route = self.concepts[:1]
        for hop, concept in zip(self.hops, self.concepts[1:], strict=True):
            route += [relations.written(hop.relation, hop.inverse), concept]
        return tuple(route)


def doubles_back(hops: Sequence[Hop]) -> bool:
    """Whether it goes out and back along one relation, as from a thing to its place to another thing there."""
    steps = {hop[:2] for hop in hops}
    return any((relation, not inverse) in steps for relation, inverse in steps)


class Found(NamedTuple):
    paths: list[Candidate]
    truncated: bool = False
    exact: bool = True
    relatedness: float = 0.0
