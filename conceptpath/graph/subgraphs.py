"""The concepts around a question and one of its choices, and the edges among them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from conceptpath.graph import neighbourhoods
from conceptpath.graph.assertions import Floats, Ints
from conceptpath.graph.graph import Graph
from conceptpath.graph.grounding import ground
from conceptpath.graph.lookup import Lookup
from conceptpath.graph.relations import SYMMETRIC
from conceptpath.graph.vocabulary import frequency

DECIMALS = 4
# A word weighs how far it lies below the commonest ones on the Zipf scale, within these bounds.
COMMONEST, LIGHTEST, HEAVIEST = 6.2, 0.2, 3.0

Words = tuple[int, ...]
"""The concepts that a text mentions. No two are forms of one word."""


class Grounded(NamedTuple):
    stem: str
    words: Words
    choices: tuple[Words, ...]


class Nodes(NamedTuple):
    concepts: Ints
    kinds: Ints
    scores: Floats


Scorer = Callable[[Grounded, Ints], Floats]
"""How relevant each of some distinct concepts is to a question."""


def ground_question(lookup: Lookup, stem: str, concept: str | None, choices: Sequence[str]) -> Grounded:
    def words(whole: str | None, text: str) -> Words:
        matches = [lookup.match(whole) if whole else None, *(each.match for each in ground(lookup, text, nested=True))]
        first: dict[int, int] = {}
        for match in filter(None, matches):
            first.setdefault(min(match.forms), match.concept)
        return tuple(first.values())

    return Grounded(stem, words(concept, stem), tuple(words(choice, choice) for choice in choices))


def word_weights(lookup: Lookup, words: Words) -> Floats:
    """They sum to 1. A rare word says more of what a question is about, and a phrase counts as the rarest."""
    zipfs = (0 if " " in name else frequency(name) for name in map(lookup.name, words))
    weights = [min(max(COMMONEST - zipf, LIGHTEST), HEAVIEST) for zipf in zipfs]
    total = sum(weights)
    return np.array([weight / total for weight in weights])


class Extractor:
    """For one thread at a time."""

    def __init__(self, graph: Graph) -> None:
        self._lookup, self._offsets, self._labels = graph.lookup, graph.index.offsets, graph.index.labels
        self._adjacency = graph.index.offsets, graph.index.neighbours
        self._next_form, self._families = graph.index.next_form, graph.index.families.data
        self._symmetric = np.array([name in SYMMETRIC for name in graph.relations])
        self._marks = np.zeros(graph.record.concepts, np.int32)

    def nodes(self, question: Grounded, score: Scorer, most: int) -> list[Nodes]:
        """For each choice. A concept is scored once, so no choice's nodes depend on another choice."""
        candidates = [self._candidates(question.words, choice) for choice in question.choices]
        concepts = np.unique(np.concatenate([found for found, _ in candidates]))
        scores = score(question, concepts).round(DECIMALS) + 0.0  # Never minus zero.
        # Of two with one score, the better connected is the likelier to be an everyday concept.
        ranks = np.lexsort((self._offsets[concepts] - self._offsets[concepts + 1], -scores)).argsort()
        chosen = []
        for found, kinds in candidates:
            places = concepts.searchsorted(found)
            order = np.lexsort((ranks[places], kinds))
            if len(order) > most:
                # The choice's own go last, as they are what tells one subgraph of a question from the next.
                order = order[np.sort(np.argsort(kinds[order] != neighbourhoods.CHOICE, kind="stable")[:most])]
            chosen.append(Nodes(found[order], kinds[order], scores[places[order]]))
        return chosen

    def edges(self, concepts: Ints) -> Ints:
        """(3, edges): each assertion among them once, as its head's place, its relation and its tail's place."""
        return neighbourhoods.among(*self._adjacency, self._labels, self._symmetric, concepts, self._marks)

    def score_by_edges(self, question: Grounded, concepts: Ints) -> Floats:
        """The share of the question's words, by weight, that each concept is a form of or has an edge to."""
        words, weights = np.array(question.words, np.int32), word_weights(self._lookup, question.words)
        return neighbourhoods.touching(*self._adjacency, self._next_form, words, weights, concepts, self._marks)

    def _candidates(self, asked: Words, choice: Words) -> tuple[Ints, Ints]:
        """Concepts and their kinds. A word that both have is the choice's."""
        taken = {self._families[word] for word in choice}
        words = np.array([*choice, *(word for word in asked if self._families[word] not in taken)], np.int32)
        return neighbourhoods.candidates(*self._adjacency, self._next_form, words, len(choice), self._marks)
