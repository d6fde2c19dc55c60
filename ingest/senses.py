"""The choice of one sense for each term, by the glossary's own order and labels and by the concept's edges."""

import math
import re
from collections import Counter
from enum import IntEnum
from functools import cache, lru_cache
from itertools import islice
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from conceptpath.graph.assertions import offsets_of
from conceptpath.graph.relations import is_negative
from conceptpath.graph.tables import GraphTables, strings

MAX_POINTERS = 4
SHARED_SENSES = 12
MAX_EDGES = 200

# What a sense's score gains or loses. One telling word that it shares with the edges is worth about 0.7.
LATER_SENSE, LATER_ENTRY, OWN_ENTRY, BASE_CHOICE, RIGHT_PART_OF_SPEECH = 0.6, 0.45, 0.1, 1.0, 1.2
CASE_COSTS, UNUSUAL_COST, SPECIALIST_COST = (0.0, 0.7, 1.0), 0.9, 0.15
# A sense must lead the word's usual one by this much to displace it.
DISPLACING_LEAD = 0.5
# Among this many words of its edges, some sense of a hub fits about so well by chance: `person` as a part in a play.
HUB_WORDS, CHANCE_FIT = 150, 2.0
# Without support from the edges, a sense must lead every other entry's by this much.
CLEAR_LEAD = 0.35
# Edges with this many words would share one with a doubtful sense, or one among many, if that were right.
TELLING_WORDS, MANY_SENSES = 6, 10

# How much the far end of an edge says about a concept's sense, when the concept is its head and its tail.
RELATION_WEIGHTS = {
    "IsA": (1.4, 0.4),
    "InstanceOf": (2.0, 0.5),
    "DefinedAs": (2.0, 2.0),
    "Synonym": (1.0, 1.0),
    "MannerOf": (0.6, 0.2),
    "PartOf": (1.0, 0.5),
    "UsedFor": (1.2, 0.8),
    "AtLocation": (1.0, 0.7),
    "Antonym": (0.6, 0.6),
    "DistinctFrom": (0.6, 0.6),
    "FormOf": (0.0, 0.0),
}
CLASSING = frozenset({"IsA", "MannerOf", "Synonym", "PartOf", "Antonym"})
# The part of speech that a relation expects of its head and of its tail.
PARTS_OF_SPEECH = {
    **dict.fromkeys(("AtLocation", "PartOf", "HasA", "MadeOf", "InstanceOf"), ("noun", "noun")),
    **dict.fromkeys(("CapableOf", "NotCapableOf", "CausesDesire"), ("noun", "verb")),
    **dict.fromkeys(("UsedFor", "ReceivesAction", "Desires"), ("noun", "")),
    **dict.fromkeys(("HasSubevent", "HasFirstSubevent", "HasLastSubevent"), ("verb", "verb")),
    **dict.fromkeys(("HasPrerequisite", "MotivatedByGoal"), ("verb", "")),
    "IsA": ("noun", ""),
    "MannerOf": ("verb", ""),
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
# Splitting bytes by this table is several times as fast as a regular expression.
LOWER_LETTERS = bytes(code | 32 if bytes([code]).isalpha() else 32 for code in range(256))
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

    @property
    def doubtful(self) -> bool:
        return self.case is not Case.LOWER or self.rarity >= UNUSUAL_COST


class Edges(NamedTuple):
    """What a concept's edges say about it."""

    stems: dict[str, float]
    parts_of_speech: dict[str, float]
    """The share of its edges that expect each."""


NO_EDGES = Edges({}, {})


class Scored(NamedTuple):
    prior: float
    fit: float
    sense: Sense

    @property
    def score(self) -> float:
        return self.prior + self.fit


class Neighbourhoods:
    """Each concept's heaviest edges, as words."""

    def __init__(self, tables: GraphTables) -> None:
        self._names = list(strings(tables.concepts["name"]))
        self.ids = {name: at for at, name in enumerate(self._names)}
        head, relation, tail, weight = tables.assertions
        owners, forwards = np.concatenate([head, tail]), relation * np.int32(2)
        labels = np.concatenate([forwards, forwards + 1])
        weights = [
            0.0 if is_negative(name) else RELATION_WEIGHTS.get(name, (1.0, 0.8))[end]
            for name in tables.relations
            for end in (0, 1)
        ]
        strengths = np.array(weights)[labels] * np.sqrt(np.clip(np.tile(weight, 2), 0.25, 4))
        # WordNet gives a word a class for each of its senses, however rare, so many classes each say little.
        _, runs, sizes = np.unique(owners * np.int64(len(weights)) + labels, return_inverse=True, return_counts=True)
        classing = np.repeat([name in CLASSING for name in tables.relations], 2)[labels]
        strengths /= np.where(classing, np.sqrt(sizes[runs]), 1)
        order = np.lexsort((-strengths, owners))
        self._far_ends = np.concatenate([tail, head])[order]
        self._labels, self._strengths = labels[order], strengths[order]
        self._offsets = offsets_of(owners, len(self._names))
        self._parts = [part for name in tables.relations for part in PARTS_OF_SPEECH.get(name, ("", ""))]

    def of(self, term: str) -> Edges:
        if (concept := self.ids.get(term)) is None:
            return NO_EDGES
        start, end = self._offsets[concept : concept + 2].tolist()
        rows = slice(start, min(end, start + MAX_EDGES))
        stems: dict[str, float] = {}
        for far_end, strength in zip(self._far_ends[rows].tolist(), self._strengths[rows].tolist(), strict=True):
            if not strength:
                break
            for stem in (found := _name_stems(self._names[far_end])):
                stems[stem] = stems.get(stem, 0.0) + strength / len(found)
        for stem in _name_stems(term):
            stems.pop(stem, None)
        labels = self._labels[rows].tolist()
        parts = [part for label in labels if (part := self._parts[label])]
        return Edges(stems, {part: parts.count(part) / (len(parts) + 1) for part in set(parts)})


class Chooser:
    def __init__(self, senses: dict[str, list[Sense]], graph: Neighbourhoods | None) -> None:
        self._senses, self._graph = senses, graph
        self._chosen: dict[str, Sense | None] = {}
        sample = [found[0].text for found in islice(senses.values(), 0, None, 32) if found and not found[0].points]
        counts = Counter(stem for text in sample for stem in _gloss_stems(text))
        # A word that many glosses hold, such as `person`, tells less.
        self._worth = {stem: (1 + 200 * count / (len(sample) + 1000)) ** -0.5 for stem, count in counts.items()}

    def gloss(self, term: str) -> str | None:
        return sense.text if (sense := self._choice(term)) else None

    def _choice(self, term: str) -> Sense | None:
        senses = self._senses.get(term, ())
        if senses and not (first := senses[0]).points:
            is_plain = not (first.case or first.rarity or (self._graph and term in self._graph.ids))
            if is_plain or (len(senses) == 1 and not first.doubtful):
                return first
        if term not in self._chosen:
            # Set first, to end a circle of pointers.
            self._chosen[term] = None
            self._chosen[term] = self._choose(term)
        return self._chosen[term]

    def _choose(self, term: str) -> Sense | None:
        edges = self._edges(term)
        senses = self._senses.get(term, [])
        if not edges.stems and senses and not (senses[0].points or senses[0].case or senses[0].rarity):
            return senses[0]
        if not edges.stems and len(senses) == 1 and senses[0].points:
            base = self._choice(senses[0].text)
            if base and base.part_of_speech == senses[0].part_of_speech:
                return base
        candidates = self._candidates(term, ())
        if not candidates or not edges.stems:
            return max(candidates, key=itemgetter(0))[1] if candidates else None
        scored = [
            Scored(
                prior + RIGHT_PART_OF_SPEECH * edges.parts_of_speech.get(sense.part_of_speech, 0.0),
                self._fit(sense.text, edges.stems),
                sense,
            )
            for prior, sense in candidates
        ]
        usual, best = max(scored, key=attrgetter("prior")), max(scored, key=attrgetter("score"))
        by_chance = len(edges.stems) >= HUB_WORDS and best.fit < CHANCE_FIT
        if best.score - usual.score >= DISPLACING_LEAD and not by_chance:
            return best.sense
        if usual.fit:
            return usual.sense
        # Here a stray word may favour another sense, and neither is then clearly right.
        return usual.sense if best is usual and self._stands_unsupported(term, usual, scored, edges) else None

    def _stands_unsupported(self, term: str, usual: Scored, scored: list[Scored], edges: Edges) -> bool:
        """Whether a word's usual sense is safe although it shares no word with the edges."""
        sense = usual.sense
        if self._means_its_base(term, sense, edges):
            return True
        plural = sense.part_of_speech != "verb" and sense not in self._senses[term]
        if (sense.doubtful or plural or len(scored) >= MANY_SENSES) and len(edges.stems) >= TELLING_WORDS:
            return False
        return all(usual.prior - rival.prior >= CLEAR_LEAD for rival in scored if rival.sense.entry != sense.entry)

    def _edges(self, term: str) -> Edges:
        return self._graph.of(term) if self._graph else NO_EDGES

    def _means_its_base(self, term: str, sense: Sense, edges: Edges) -> bool:
        """Whether a form's edges are like those of a word that has this sense: true of `kings`, but not `aids`."""
        bases = {pointer.text for pointer in self._senses[term] if pointer.points}
        return any(
            self._choice(base) == sense and len(edges.stems.keys() & self._edges(base).stems) * 12 >= len(edges.stems)
            for base in bases
        )

    def _candidates(self, term: str, visited: tuple[str, ...]) -> list[tuple[float, Sense]]:
        """A term's senses, and those of the words that it is a form of, each after its score without edges."""
        if term in visited or len(visited) > MAX_POINTERS:
            return []
        found: list[tuple[float, Sense]] = []
        entries: dict[int, int] = {}
        for sense in self._senses.get(term, ()):
            rank = len(entries) if sense.points else entries.setdefault(sense.entry, len(entries))
            prior = -LATER_ENTRY * math.sqrt(rank) - LATER_SENSE * math.log1p(sense.place)
            prior -= CASE_COSTS[sense.case] + sense.rarity
            if not sense.points:
                found.append((prior, sense))
                continue
            chosen, shared = self._choice(sense.text), self._candidates(sense.text, (*visited, term))
            alike = [pair for pair in shared if pair[1].part_of_speech == sense.part_of_speech] or shared
            lifted = [(score + BASE_CHOICE * (base is chosen), base) for score, base in alike[:SHARED_SENSES]]
            top = max((score for score, _ in lifted), default=0.0)
            found += [(prior - OWN_ENTRY + score - top, base) for score, base in lifted]
        return found

    def _fit(self, gloss: str, stems: dict[str, float]) -> float:
        """How well a gloss agrees with a concept's edges. A long gloss shares more words by chance.

        Returns diminish, so that a later sense needs a much better fit to displace a first that fits too.
        """
        words = _gloss_stems(gloss)
        if not (both := stems.keys() & words):
            return 0.0
        shared = math.fsum(math.log1p(stems[stem]) * self._worth.get(stem, 1.0) for stem in both)
        return 1.6 * math.log1p(3 * shared / (3 + len(words)) ** 0.35)


def _gloss_stems(text: str) -> set[str]:
    return set(map(_stem, text.encode(errors="replace").translate(LOWER_LETTERS).split())) - {""}


_name_stems = lru_cache(1 << 17)(_gloss_stems)


@cache
def _stem(letters: bytes) -> str:
    word = letters.decode()
    return "" if len(word) < 3 or word in EMPTY_WORDS else ENDING.sub("", word)
