"""The choice of one sense for each term, by the glossary's own order and labels and by the concept's edges."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from conceptpath.graph.assertions import offsets_of
from conceptpath.graph.relations import is_negative
from conceptpath.graph.tables import GraphTables, strings

MAX_POINTERS = 4
MAX_EDGES = 300

# What a sense's score gains or loses. One telling word that it shares with the edges is worth about 1.
LATER_SENSE, LATER_ENTRY, OWN_ENTRY, BASE_CHOICE, RIGHT_PART_OF_SPEECH = 0.55, 0.35, 0.2, 0.6, 1.6
CASE_COSTS = (0.0, 0.7, 1.0)
# Without support from the edges, a sense must lead every other entry's by this much.
CLEAR_LEAD = 0.3
# With this many words in its edges, a concept that shares none with a gloss probably means something else.
TELLING_WORDS = 12

# How much the far end of an edge says about a concept's sense, when the concept is its head and its tail.
RELATION_WEIGHTS = {
    "IsA": (2.0, 0.6),
    "InstanceOf": (2.0, 0.5),
    "DefinedAs": (2.0, 2.0),
    "Synonym": (1.5, 1.5),
    "MannerOf": (1.2, 0.4),
    "PartOf": (1.3, 0.8),
    "UsedFor": (1.2, 0.8),
    "AtLocation": (1.0, 0.7),
    "Antonym": (0.6, 0.6),
    "DistinctFrom": (0.6, 0.6),
    "FormOf": (0.0, 0.0),
}
# The part of speech that a relation expects of its head and of its tail.
PARTS_OF_SPEECH = {
    **dict.fromkeys(("IsA", "AtLocation", "PartOf", "HasA", "MadeOf", "InstanceOf"), ("noun", "noun")),
    **dict.fromkeys(("CapableOf", "NotCapableOf", "CausesDesire"), ("noun", "verb")),
    **dict.fromkeys(("UsedFor", "ReceivesAction", "Desires"), ("noun", "")),
    **dict.fromkeys(("HasSubevent", "HasFirstSubevent", "HasLastSubevent"), ("verb", "verb")),
    **dict.fromkeys(("HasPrerequisite", "MotivatedByGoal"), ("verb", "")),
    "MannerOf": ("verb", "verb"),
    "HasProperty": ("noun", "adj"),
    "SimilarTo": ("adj", "adj"),
}
EMPTY_WORDS = frozenset(
    re.findall(
        r"\w+",
        "the and for with that which from into any one some something someone such used use usually especially often "
        "other its are has have having not being who whose etc act typically but also when where you your get more",
    )
)
WORDS = re.compile(r"[a-z]{3,}").findall
ENDING = re.compile(r"(?<=...)(?:ies|ing|ed|es|e|y|(?<!s)s)$")


class Case(IntEnum):
    LOWER = 0
    TITLE = 1
    UPPER = 2


class Sense(NamedTuple):
    text: str
    points: bool
    """The text is another term, whose senses this one shares."""
    part_of_speech: str
    case: Case
    entry: int
    place: int
    """Its number among the current senses of its entry."""
    rarity: float
    """What its labels, such as `slang` or `zoology`, take from its score."""


class Edges(NamedTuple):
    """What a concept's edges say about it."""

    stems: dict[str, float]
    parts_of_speech: dict[str, float]
    """The share of its edges that expect each."""
    classified: bool


NO_EDGES = Edges({}, {}, False)


class Neighbourhoods:
    """Each concept's heaviest edges, as words."""

    def __init__(self, tables: GraphTables) -> None:
        self._names = list(strings(tables.concepts["name"]))
        self.ids = {name: at for at, name in enumerate(self._names)}
        head, relation, tail, weight = tables.assertions
        owners, labels = np.concatenate([head, tail]), np.concatenate([relation * 2, relation * 2 + 1])
        weights = [
            0.0 if is_negative(name) else RELATION_WEIGHTS.get(name, (1.0, 0.8))[end]
            for name in tables.relations
            for end in (0, 1)
        ]
        strengths = np.array(weights)[labels] * np.sqrt(np.clip(np.tile(weight, 2), 0.25, 4))
        order = np.lexsort((-strengths, owners))
        self._far_ends = np.concatenate([tail, head])[order]
        self._labels, self._strengths = labels[order], strengths[order]
        self._offsets = offsets_of(owners, len(self._names))
        self._parts = [part for name in tables.relations for part in PARTS_OF_SPEECH.get(name, ("", ""))]
        self._is_a = 2 * tables.relations.index("IsA") if "IsA" in tables.relations else -1

    def of(self, term: str) -> Edges:
        if (concept := self.ids.get(term)) is None:
            return NO_EDGES
        start, end = self._offsets[concept : concept + 2].tolist()
        rows = slice(start, min(end, start + MAX_EDGES))
        stems: dict[str, float] = {}
        for far_end, strength in zip(self._far_ends[rows].tolist(), self._strengths[rows].tolist(), strict=True):
            for stem in (found := _name_stems(self._names[far_end])):
                stems[stem] = stems.get(stem, 0.0) + strength / len(found)
        for stem in _name_stems(term):
            stems.pop(stem, None)
        labels = self._labels[rows].tolist()
        parts = Counter(map(self._parts.__getitem__, labels))
        parts.pop("", None)
        total = parts.total() + 1
        return Edges(stems, {part: count / total for part, count in parts.items()}, self._is_a in labels)


class Chooser:
    def __init__(self, senses: dict[str, list[Sense]], graph: Neighbourhoods | None) -> None:
        self._senses, self._graph = senses, graph
        self._chosen: dict[str, Sense | None] = {}

    def gloss(self, term: str) -> str | None:
        return sense.text if (sense := self._choice(term)) else None

    def _choice(self, term: str) -> Sense | None:
        senses = self._senses.get(term, ())
        if len(senses) == 1 and not senses[0].points and not senses[0].case and not senses[0].rarity:
            return senses[0]
        if term not in self._chosen:
            # Set first, to end a circle of pointers.
            self._chosen[term] = None
            self._chosen[term] = self._choose(term)
        return self._chosen[term]

    def _choose(self, term: str) -> Sense | None:
        candidates = list(self._candidates(term, ()))
        if not candidates:
            return None
        edges = self._graph.of(term) if self._graph else NO_EDGES
        scored = []
        for prior, sense in candidates:
            fit = _fit(sense.text, edges.stems) if edges.stems else 0.0
            part = RIGHT_PART_OF_SPEECH * edges.parts_of_speech.get(sense.part_of_speech, 0.0)
            scored.append((prior + part + fit, fit, sense))
        score, fit, best = max(scored, key=lambda row: row[0])
        if fit:
            return best
        if edges.classified and (best.case or best.rarity or best not in self._senses[term]) and len(edges.stems) > 3:
            return None
        if len(edges.stems) >= TELLING_WORDS and len(candidates) > 1:
            return None
        rivals = (other for other, _, sense in scored if sense.entry != best.entry)
        return best if not edges.stems or score - max(rivals, default=-math.inf) >= CLEAR_LEAD else None

    def _candidates(self, term: str, visited: tuple[str, ...]) -> Iterator[tuple[float, Sense]]:
        """A term's senses, and those of the words that it is a form of, each after its score without edges."""
        if term in visited or len(visited) > MAX_POINTERS:
            return
        entries: dict[int, int] = {}
        for sense in self._senses.get(term, ()):
            rank = len(entries) if sense.points else entries.setdefault(sense.entry, len(entries))
            prior = -LATER_ENTRY * math.sqrt(rank) - LATER_SENSE * math.log1p(sense.place)
            prior -= CASE_COSTS[sense.case] + sense.rarity
            if not sense.points:
                yield prior, sense
                continue
            chosen = self._choice(sense.text)
            shared = list(self._candidates(sense.text, (*visited, term)))
            alike = [pair for pair in shared if pair[1].part_of_speech == sense.part_of_speech] or shared
            lifted = [(score + BASE_CHOICE * (base == chosen), base) for score, base in alike]
            top = max((score for score, _ in lifted), default=0.0)
            yield from ((prior - OWN_ENTRY + score - top, base) for score, base in lifted)


def _fit(gloss: str, stems: dict[str, float]) -> float:
    """How well a gloss agrees with a concept's edges. A long gloss shares more words by chance."""
    words = _gloss_stems(gloss)
    shared = sum(math.log1p(stems[stem]) for stem in words if stem in stems)
    return 2.2 * shared / (3 + len(words)) ** 0.35 if shared else 0.0


def _gloss_stems(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_stem, WORDS(text.lower())))))


_name_stems = lru_cache(1 << 17)(_gloss_stems)


@lru_cache(1 << 17)
def _stem(word: str) -> str:
    return "" if word in EMPTY_WORDS else ENDING.sub("", word)
