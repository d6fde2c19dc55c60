"""How relevant the nodes of a subgraph are to its question, by concept vectors."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptpath.engine.concept_vectors import ConceptVectors
from conceptpath.graph.assertions import Floats, Ints
from conceptpath.graph.graph import Graph
from conceptpath.graph.subgraphs import Grounded, word_weights
from conceptpath.graph.tagging import FUNCTION_WORDS

# Neighbours say less of a concept than its words do, and some of a node's are always the question's own.
NEIGHBOURS_SHARE, MOST_NEIGHBOURS = 0.5, 4


class _Blend(NamedTuple):
    """Some concepts, each as a weighted sum of concepts that have a vector."""

    owners: Ints
    parts: Ints
    shares: Floats


class VectorScorer:
    def __init__(self, graph: Graph, vectors: ConceptVectors, stems: Mapping[str, NDArray[np.float32]]) -> None:
        """A question whose stem has no vector in `stems` gets the weighted mean of its concepts'."""
        self._graph, self._vectors, self._stems = graph, vectors, stems

    def __call__(self, question: Grounded, concepts: Ints) -> Floats:
        vector = self._stems[question.stem] if question.stem in self._stems else self._mean(question)
        owners, parts, shares = self._blend(concepts)
        scores = np.bincount(owners, shares * self._vectors.likeness(parts, vector), len(concepts))
        return np.minimum(scores, 1.0)

    def _mean(self, question: Grounded) -> NDArray[np.float32]:
        lookup = self._graph.lookup
        owners, parts, shares = self._blend(np.array(question.words, np.int32))
        weights = word_weights(lookup, question.words)[owners] * shares
        total = weights.astype(np.float32) @ self._vectors.of(list(map(lookup.name, parts.tolist())))
        unit: NDArray[np.float32] = total / (np.linalg.norm(total) or 1)
        return unit

    def _blend(self, concepts: Ints) -> _Blend:
        """Embedding the rare ones would take longer than all the rest, so others stand in for them."""
        has = self._vectors.has(concepts)
        if has.all():
            return _Blend(np.arange(len(concepts)), concepts, np.ones(len(concepts)))
        owners, parts = np.flatnonzero(has).tolist(), concepts[has].tolist()
        shares = [1.0] * len(owners)
        for owner in np.flatnonzero(~has).tolist():
            others, share = self._stand_ins(int(concepts[owner]))
            for other in others:
                owners.append(owner)
                parts.append(other)
                shares.append(share / len(others))
        return _Blend(np.array(owners, np.intp), np.array(parts, np.intp), np.array(shares))

    def _stand_ins(self, concept: int) -> tuple[list[int], float]:
        """Its other forms, or else its words, or else its heaviest neighbours, and how much they count."""
        lookup, index = self._graph.lookup, self._graph.index
        if found := self._known(lookup.forms(concept)[1:]):
            return found, 1.0
        words = (lookup.exact(word) for word in lookup.name(concept).split() if word not in FUNCTION_WORDS)
        if found := self._known([word for word in words if word is not None]):
            return found, 1.0
        edges = slice(index.offsets[concept], index.offsets[concept + 1])
        neighbours = index.neighbours[edges][np.argsort(-index.weights[edges], kind="stable")]
        return self._known(neighbours.tolist())[:MOST_NEIGHBOURS], NEIGHBOURS_SHARE

    def _known(self, concepts: list[int]) -> list[int]:
        return concepts and (array := np.array(concepts))[self._vectors.has(array)].tolist()
