"""Bridges: an edge on record from one end of a pair, and a generated hop from there to the other end."""

from collections.abc import Iterator
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptpath.engine.concept_vectors import ConceptVectors
from conceptpath.engine.inquiries import End, Inquiry
from conceptpath.engine.passages import gist, passages
from conceptpath.graph import relations
from conceptpath.graph.candidates import Candidate, Hop
from conceptpath.graph.graph import Graph
from conceptpath.graph.walk_rules import is_new

PIERS_PER_END = 4
# A pier should be close to the far end above all, but a neighbour unlike its own end is often of another sense.
OWN_END = 0.3
# How far a context draws both ends towards itself.
CONTEXT = 0.5
# Against the logarithms of the two hops' chances.
LIKENESS_WEIGHT = 6.0


class Pier(NamedTuple):
    """The half of a bridge that is on record."""

    concepts: tuple[str, str]
    hop: Hop
    at_head: bool
    likeness: float

    def gap(self, asked: Inquiry) -> tuple[str, str]:
        """What is left for the generator to join."""
        return (self.concepts[1], asked.tail.name) if self.at_head else (asked.head.name, self.concepts[0])

    def joined(self, span: Candidate) -> Candidate:
        score = span.score * self.hop.probability
        if self.at_head:
            return Candidate("generated", score, [self.concepts[0], *span.concepts], [self.hop, *span.hops])
        return Candidate("generated", score, [*span.concepts, self.concepts[1]], [*span.hops, self.hop])

    def promise(self, span: Candidate) -> float:
        """Only for choosing which bridges are worth judging."""
        return LIKENESS_WEIGHT * self.likeness + 2 * log(self.hop.probability) + log(max(span.score, 1e-9)) / 2


def find_piers(graph: Graph, vectors: ConceptVectors, asked: Inquiry, ends: NDArray[np.float32]) -> list[Pier]:
    """`ends` has the vectors of the head and the tail."""
    if asked.context:
        ends = ends + CONTEXT * gist(vectors.of(passages(asked.context.text)))
    from_head = _piers(graph, vectors, asked, asked.head, ends[1] + OWN_END * ends[0], at_head=True)
    from_tail = _piers(graph, vectors, asked, asked.tail, ends[0] + OWN_END * ends[1], at_head=False)
    return [pier for piers in (from_head, from_tail) for pier, _ in zip(piers, range(PIERS_PER_END), strict=False)]


def _piers(
    graph: Graph, vectors: ConceptVectors, asked: Inquiry, end: End, aim: NDArray[np.float32], at_head: bool
) -> Iterator[Pier]:
    """Closest first, each by the likeliest of its edges."""
    if not end.forms:
        return
    index, name = graph.index, graph.lookup.name
    places = np.concatenate([np.arange(index.offsets[form], index.offsets[form + 1]) for form in end.forms])
    labels = index.labels[places] if at_head else graph.finder.opposites[index.labels[places]]
    chained = graph.finder.chainable(asked.relations, asked.direction)[labels]
    places, labels = places[chained], labels[chained]
    likeness = vectors.likeness(index.neighbours[places], aim)
    taken = [asked.head.name, asked.tail.name]
    for at in np.lexsort((-index.weights[places], -likeness)).tolist():
        if not np.isfinite(likeness[at]):
            return
        if is_new(middle := name(index.neighbours[places[at]]), taken):
            taken.append(middle)
            form = name(int(index.offsets.searchsorted(places[at], "right")) - 1)
            concepts = (form, middle) if at_head else (middle, form)
            hop = graph.hop(concepts[0], *relations.parse_written(graph.labels[labels[at]]), concepts[1])
            yield Pier(concepts, hop, at_head, float(likeness[at]))
