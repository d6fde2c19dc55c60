"""Tails that a head may have, borrowed from the concepts that resemble it. The judge has not read them yet.

The coefficients are in borrowing.json. `python -m benchmarks.tails --fit 1500` fits them.
"""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from conceptpath.engine.concept_vectors import ConceptVectors
from conceptpath.engine.inquiries import End
from conceptpath.engine.neighbourhoods import edges_of, words_of
from conceptpath.graph.assertions import Ints
from conceptpath.graph.graph import Graph
from conceptpath.graph.terms import normal

FILE = Path(__file__).with_name("borrowing.json")
COEFFICIENTS = orjson.loads(FILE.read_bytes())
# How many of the nearest concepts lend their tails, and how many are tried as tails themselves.
LENDERS, NEARBY = 100, 50
# How fast a lender's say falls with its likeness: once to hear the closest few, and once to hear them all.
SHARPNESS = (20, 6)
# Against the logarithm of a tail's share of the belief in all that are offered.
KINSHIP_WEIGHT = 10
MOST_WORDS = 4
PARENTS = ("IsA", "InstanceOf", "MannerOf", "Synonym", "SimilarTo")
LINKS = frozenset({"at", "for", "from", "in", "of", "on", "to", "with"})

Numbers = NDArray[np.floating]


class Offer(NamedTuple):
    concepts: Ints
    features: Numbers  # (concepts, features)
    kinship: float
    """How alike the closest lenders are. It is low where the relation does not suit the head."""


class Borrowed(NamedTuple):
    name: str
    promise: float
    """Only for choosing what is worth judging. It compares across relations."""


class Borrower:
    def __init__(self, graph: Graph, vectors: ConceptVectors, head: End, gloss: str | None) -> None:
        self._graph, self._vectors, self._head, self._gloss = graph, vectors, head, gloss
        self._name = vectors.of([head.name])[0]
        mixed = vectors.mixed
        self._closeness = np.zeros(graph.record.concepts, np.float32)
        self._closeness[mixed.concepts] = mixed.table @ mixed.of([head], [gloss])[0]

    def tails(self, label: int) -> Iterator[Borrowed]:
        """The likeliest first. None is on record."""
        concepts, features, kinship = self.offer(label)
        promises = np.log(_shares(features @ COEFFICIENTS)) + KINSHIP_WEIGHT * kinship
        for at in np.argsort(-promises, kind="stable").tolist():
            yield Borrowed(self._graph.lookup.name(concepts[at]), float(promises[at]))

    def offer(self, label: int) -> Offer:
        index, count = self._graph.index, self._graph.record.concepts
        places = np.flatnonzero(index.labels == label)
        heads, tails = index.offsets.searchsorted(places, "right") - 1, index.neighbours[places]
        lent, uses = np.bincount(heads, minlength=count), np.bincount(tails, minlength=count)
        others = np.ones(count, bool)
        others[list(self._head.forms)] = False
        lenders = self._nearest(others & (lent > 0), LENDERS)
        likeness = (self._closeness[lenders] + self._likeness(lenders)) / 2
        says = [_shares(likeness * sharpness) for sharpness in SHARPNESS]
        groups = [(lenders, say) for say in says] + [(each, np.ones(len(each))) for each in self._kin]
        votes = [self._votes(*group, label) for group in groups]

        wanted = np.concatenate([self._nearest(uses > 0, NEARBY), *self._kin, self._glossed, *(v[0] for v in votes)])
        wanted = np.unique(wanted[uses[wanted] > 0])
        # One form of each word: the one that this relation leads to most often.
        wanted = wanted[np.argsort(-uses[wanted], kind="stable")]
        words, first = np.unique(index.families[wanted], return_index=True)
        taken = np.concatenate([np.flatnonzero(~others), tails[~others[heads]]])
        is_new = ~np.isin(words, index.families[taken])
        concepts, words = wanted[first[is_new]], words[is_new]

        def total(voted: Ints, weights: Numbers) -> Numbers:
            return np.asarray(np.bincount(index.families[voted], weights, count)[words], float)

        columns = [
            *(np.log(total(*vote) + 1e-3) for vote in votes[: len(says)]),
            *(np.sqrt(total(*vote)) for vote in votes[len(says) :]),
            *(np.isin(words, index.families[some]) for some in (*self._kin[:2], self._glossed)),
            np.log(total(*self._votes(self._nearest(others, LENDERS // 4))) + 0.02),
            np.log(total(*self._votes(self._neighbours)) + 0.02),
            np.log(total(tails, np.ones(len(tails)))),
            np.log(index.offsets[concepts + 1] - index.offsets[concepts]),
            self._closeness[concepts],
            self._closeness[concepts] ** 2,
            self._likeness(concepts),
            self._vectors.has(concepts),
        ]
        return Offer(concepts, np.stack(columns, axis=1), float(likeness @ says[0]))

    def _votes(self, lenders: Ints, says: Numbers | None = None, label: int | None = None) -> tuple[Ints, Numbers]:
        """Their tails, by any relation if there is no label. A lender of many tails says less for each."""
        index = self._graph.index
        owners, places = edges_of(index, lenders)
        if label is not None:
            kept = index.labels[places] == label
            owners, places = owners[kept], places[kept]
        votes = np.sqrt(np.minimum(index.weights[places], 4) / np.bincount(owners)[owners])
        return index.neighbours[places], votes if says is None else votes * says[owners]

    def _nearest(self, allowed: NDArray[np.bool_], count: int) -> Ints:
        concepts = self._vectors.mixed.concepts
        concepts = concepts[allowed[concepts]]
        return (
            concepts[np.argpartition(-self._closeness[concepts], count)[:count]] if len(concepts) > count else concepts
        )

    def _likeness(self, concepts: Ints) -> Numbers:
        """Of the names alone."""
        return np.maximum(self._vectors.likeness(concepts, self._name), 0)

    @cached_property
    def _kin(self) -> list[Ints]:
        """The phrase's head word, its other parts, and what the head is a kind of."""
        words = normal(self._head.name).split()
        end = next((at for at, word in enumerate(words) if at and word in LINKS), len(words))
        spans = [(a, b) for a in range(len(words)) for b in range(a + 1, min(a + MOST_WORDS, len(words)) + 1)]
        parts = {" ".join(words[a:b]): b == end for a, b in spans if b - a < len(words)}
        index, labels = self._graph.index, self._graph.labels
        places = edges_of(index, np.array(self._head.forms, np.int32))[1]
        is_parent = np.isin(index.labels[places], [labels.index(name) for name in PARENTS if name in labels])
        return [
            self._concepts([part for part, is_head in parts.items() if is_head]),
            self._concepts([part for part, is_head in parts.items() if not is_head]),
            np.unique(index.neighbours[places[is_parent]]),
        ]

    @cached_property
    def _neighbours(self) -> Ints:
        index = self._graph.index
        return np.unique(index.neighbours[edges_of(index, np.array(self._head.forms, np.int32))[1]])

    @cached_property
    def _glossed(self) -> Ints:
        return self._concepts(words_of(self._gloss))

    def _concepts(self, texts: list[str]) -> Ints:
        matches = filter(None, map(self._graph.lookup.match, texts))
        return np.unique(np.array([form for match in matches for form in match.forms], np.int32))


def _shares(logits: Numbers) -> Numbers:
    odds = np.exp(logits)
    shares: Numbers = odds / odds.sum()
    return shares
