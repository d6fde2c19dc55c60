"""Leads: the edges of the concepts that a text mentions, with what the graph and the words say about each."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptpath.engine import asking
from conceptpath.graph.assertions import Ints
from conceptpath.graph.candidates import Candidate
from conceptpath.graph.families import ACTIONS, THINGS
from conceptpath.graph.graph import Graph
from conceptpath.graph.grounding import Phrase, phrases
from conceptpath.graph.relations import parse_written
from conceptpath.graph.soundness import recorded_hop
from conceptpath.graph.tagging import FUNCTION_WORDS, Part, Word, tag
from conceptpath.graph.terms import lemma
from conceptpath.graph.vocabulary import frequency

Matrix = NDArray[np.float32]

# These bound the work for a long text, and for a hub.
MOST_SEEDS, MOST_EDGES = 24, 400
# They say nothing about the world.
ABOUT_SPELLING = ("DerivedFrom", "EtymologicallyDerivedFrom", "EtymologicallyRelatedTo", "ExternalURL", "FormOf")
# On the Zipf scale. No word counts as rarer or commoner than these.
RAREST, COMMONEST = 2.5, 6.5
# Of the hints, the one that says that an open question names the relation.
IS_WANTED = 1


class Seed(NamedTuple):
    """A concept that the text mentions."""

    name: str
    phrase: Phrase
    times: int
    stems: frozenset[str]
    rarity: float

    @property
    def salience(self) -> float:
        is_minor = self.phrase.hidden or self.phrase.part > Part.VERB
        return self.rarity * (1 + log(self.times)) / (2 if is_minor else 1)


class Leads(NamedTuple):
    """The arrays have a row for each lead."""

    seeds: list[Seed]
    cues: list[str]
    """The text's distinct words, which hint at the relation that is wanted: `where`, `use`."""
    seed: Ints
    place: Ints
    """Of the edge in the graph's index."""
    label: Ints
    far: Ints
    """The concept at the other end."""
    features: Matrix
    hints: Matrix
    """Whether its relation suits the question, and the part of speech that its seed has there."""
    sought: asking.Sought | None

    def path(self, graph: Graph, row: int) -> Candidate:
        """From the form of the seed that has the edge."""
        near = int(graph.index.offsets.searchsorted(self.place[row], "right")) - 1
        label, far, weight = int(self.label[row]), int(self.far[row]), float(graph.index.weights[self.place[row]])
        hop = recorded_hop(*parse_written(graph.labels[label]), weight, graph.trust.covers(near, label, far))
        return Candidate("static", 0.0, [graph.lookup.name(near), graph.lookup.name(far)], [hop], hop.probability)


def find_leads(graph: Graph, text: str) -> Leads | None:
    """None if the text mentions nothing that the graph has a fact about."""
    words, index = tag(text), graph.index
    seeds = find_seeds(graph, text, words)
    edges = [_edges(graph, seed) for seed in seeds]
    if not sum(map(len, edges)):
        return None
    seed, place = np.repeat(np.arange(len(seeds)), list(map(len, edges))), np.concatenate(edges)
    far = index.neighbours[place]
    features = np.hstack(
        [
            _of_seeds(seeds, words, text)[seed],
            _of_edges(graph, seeds, seed, place),
            _of_names(graph, seeds, seed, far, words),
            _of_support(graph, seeds, seed, far),
        ],
        dtype=np.float32,
    )
    label, said = index.labels[place], [word.text for word in words]
    hints = _hints(graph, seeds, said, text)[seed, label]
    cues = sorted(set(map(lemma, said)))
    return Leads(seeds, cues, seed, place, label, far, features, hints, asking.sought(said, text))


def find_seeds(graph: Graph, text: str, words: Sequence[Word]) -> list[Seed]:
    """The most salient first."""
    by_family: defaultdict[int, list[Phrase]] = defaultdict(list)
    for phrase in phrases(graph.lookup, text, words):
        by_family[min(phrase.mention.match.forms)].append(phrase)
    seeds = []
    for found in by_family.values():
        phrase = min(found, key=lambda phrase: phrase.hidden)
        name = graph.lookup.name(phrase.mention.match.concept)
        seeds.append(Seed(name, phrase, len(found), *read_name(name)))
    return sorted(seeds, key=lambda seed: -seed.salience)[:MOST_SEEDS]


@lru_cache(1 << 17)
def read_name(name: str) -> tuple[frozenset[str], float]:
    """The stems of its content words, and how rare the rarest is, from 0 to 1."""
    words = [word for word in name.split() if word not in FUNCTION_WORDS] or [name]
    zipf = min(max(min(map(frequency, words)), RAREST), COMMONEST)
    return frozenset(map(lemma, words)), (COMMONEST - zipf) / (COMMONEST - RAREST)


def others(seeds: Sequence[Seed]) -> Matrix:
    """For each seed, the salience of each that shares no word with it."""
    rows = [[one.stems.isdisjoint(other.stems) * other.salience for other in seeds] for one in seeds]
    return np.array(rows, np.float32)


def places_of(graph: Graph, concepts: Ints) -> tuple[Ints, Ints]:
    """The places of all their edges, and for each of those the row of its concept."""
    starts = graph.index.offsets[concepts].astype(np.int64)
    counts = _degrees(graph, concepts)
    rows = np.repeat(np.arange(len(concepts)), counts)
    return np.arange(len(rows)) + (starts - (np.cumsum(counts) - counts))[rows], rows


def _degrees(graph: Graph, concepts: Ints) -> Ints:
    degrees: Ints = graph.index.offsets[concepts + 1] - graph.index.offsets[concepts]
    return degrees


def _edges(graph: Graph, seed: Seed) -> Ints:
    """The heaviest, with what several forms say of one word only once."""
    index, forms = graph.index, np.array(seed.phrase.mention.match.forms)
    places, _ = places_of(graph, forms)
    is_worldly = np.repeat([name not in ABOUT_SPELLING for name in graph.relations], 2)
    families = index.families[index.neighbours[places]]
    places = places[is_worldly[index.labels[places]] & (families != index.families[forms[0]])]
    places = places[np.lexsort((-_degrees(graph, index.neighbours[places]), -index.weights[places]))]
    facts = index.families[index.neighbours[places]].astype(np.int64) * len(is_worldly) + index.labels[places]
    return places[np.sort(np.unique(facts, return_index=True)[1])[:MOST_EDGES]]


def _hints(graph: Graph, seeds: Sequence[Seed], said: list[str], text: str) -> Matrix:
    """(seeds, labels, hints)"""
    wanted, is_open = asking.wanted_relations(said, text), asking.sought(said, text) is not None

    def row(part: Part, label: str) -> list[bool]:
        relation, inverse = parse_written(label)
        of_a_thing, of_an_action = relation in THINGS[inverse] or relation == "IsA", relation in ACTIONS[inverse]
        return [
            is_open,
            is_open and label in wanted,
            not is_open and label in wanted,
            part is Part.VERB and of_a_thing,
            part is Part.NOUN and of_an_action,
        ]

    rows = {part: [row(part, label) for label in graph.labels] for part in {seed.phrase.part for seed in seeds}}
    return np.array([rows[seed.phrase.part] for seed in seeds], np.float32)


def _of_seeds(seeds: Sequence[Seed], words: Sequence[Word], text: str) -> Matrix:
    is_asking = asking.is_question([word.text for word in words], text)

    def row(rank: int, seed: Seed) -> list[float]:
        phrase = seed.phrase
        before = {word.text for word in words[max(phrase.places.start - 3, 0) : phrase.places.start]}
        previous = words[phrase.places.start - 1].text if phrase.places.start else ""
        return [
            log(phrase.edges),
            min(len(seed.stems), 3),
            seed.rarity,
            seed.salience - seeds[0].salience if seed.times == 1 else 0,
            log(1 + rank),
            min(seed.times, 3),
            phrase.hidden,
            any(seed.stems < other.stems for other in seeds),
            *(phrase.part is part for part in (Part.NOUN, Part.VERB, Part.NAME)),
            phrase.places.start / len(words),
            # `what country` and `what kind of store` name the kind of the answer, not the topic.
            previous in ("what", "which") or (previous == "of" and "what" in before),
            previous in ("a", "an"),
            previous in ("at", "from", "in", "into", "on"),
            words[phrase.places.start].text.endswith("ing"),
            log(min(len(seeds), 12)),
            is_asking,
        ]

    return np.array([row(*each) for each in enumerate(seeds)], np.float32)


def _of_edges(graph: Graph, seeds: Sequence[Seed], seed: Ints, place: Ints) -> Matrix:
    index = graph.index
    far, weights = index.neighbours[place], np.log(np.clip(index.weights[place], 0.1, 10))
    heaviest = np.full(len(seeds), -np.inf)
    np.maximum.at(heaviest, seed, weights)
    _, pair, parallel = np.unique(index.families[far] * np.int64(len(seeds)) + seed, False, True, True)
    as_written = np.array([each.phrase.mention.match.concept for each in seeds])[seed]
    is_as_written = (index.offsets[as_written] <= place) & (place < index.offsets[as_written + 1])
    columns = weights, weights - heaviest[seed], np.log(parallel[pair]), is_as_written, np.log(_degrees(graph, far))
    return np.stack(columns, 1, dtype=np.float32)


def _of_names(graph: Graph, seeds: Sequence[Seed], seed: Ints, far: Ints, words: Sequence[Word]) -> Matrix:
    said = {lemma(word.text) for word in words}

    def row(own: frozenset[str], name: str) -> tuple[float, ...]:
        stems, rarity = read_name(name)
        shared, in_text = len(stems & own), len(stems & said)
        return min(len(stems), 5), rarity, shared / len(stems), shared / len(own), in_text > shared, stems <= said

    names = graph.lookup.names.take(far).to_pylist()
    return np.array([row(seeds[at].stems, name) for at, name in zip(seed.tolist(), names, strict=True)], np.float32)


def _of_support(graph: Graph, seeds: Sequence[Seed], seed: Ints, far: Ints) -> Matrix:
    """How well each far end is tied to the other seeds, in one hop and in two, and to the rest of its own."""
    index = graph.index
    families, family = np.unique(index.families[far], return_inverse=True)
    touches = np.zeros((len(families), len(seeds)), np.float32)
    touches[family, seed] = 1
    # What a hub touches says little.
    touches /= np.sqrt(touches.sum(0) + 10)
    concepts, concept = np.unique(far, return_inverse=True)
    places, rows = places_of(graph, concepts)
    beyond = index.families[index.neighbours[places]]
    middle = np.minimum(families.searchsorted(beyond), len(families) - 1)
    met = families[middle] == beyond
    through = touches[middle[met]] / np.sqrt(_degrees(graph, index.neighbours[places[met]]) + 10)[:, None]
    reaches = np.stack([np.bincount(rows[met], column, len(concepts)) for column in through.T], 1)  # (concepts, seeds)

    apart = others(seeds)[seed]
    one_hop, two_hops = touches[family] * apart, reaches[concept] * apart
    own = reaches[concept, seed]
    columns = one_hop.sum(1), one_hop.max(1), two_hops.sum(1), two_hops.max(1), own
    return np.log1p(100 * np.stack(columns, 1, dtype=np.float32))
