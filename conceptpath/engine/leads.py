"""Leads: the edges of the concepts that a text mentions or implies, and what the graph and words say about each."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptpath.engine import asking
from conceptpath.engine.neighbourhoods import edges_of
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
MOST_SEEDS, MOST_EDGES, MOST_EDGES_IF_IMPLIED = 24, 400, 100
# They say nothing about the world.
ABOUT_SPELLING = ("DerivedFrom", "EtymologicallyDerivedFrom", "EtymologicallyRelatedTo", "ExternalURL", "FormOf")
# On the Zipf scale. No word counts as rarer or commoner than these.
RAREST, COMMONEST = 2.5, 6.5
# Of the hints, the one that says that an open question names the relation.
IS_WANTED = 1


class Seed(NamedTuple):
    """A concept that the text mentions or implies."""

    name: str
    forms: list[int]
    """The one that is named comes first."""
    phrase: Phrase | None
    """None if it is only implied."""
    times: int
    stems: frozenset[str]
    rarity: float

    @property
    def part(self) -> Part | None:
        return self.phrase.part if self.phrase else None

    @property
    def salience(self) -> float:
        if not self.phrase:
            return 0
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
    pulls: Matrix
    """What an open question adds to its logit, once a ranker has said."""

    def only(self, rows: Ints) -> "Leads":
        fields = self._asdict().items()
        arrays: dict[str, Any] = {name: each[rows] for name, each in fields if isinstance(each, np.ndarray)}
        return self._replace(**arrays)

    def path(self, graph: Graph, row: int) -> Candidate:
        """From the form of the seed that has the edge."""
        near = int(graph.index.offsets.searchsorted(self.place[row], "right")) - 1
        label, far, weight = int(self.label[row]), int(self.far[row]), float(graph.index.weights[self.place[row]])
        hop = recorded_hop(*parse_written(graph.labels[label]), weight, graph.trust.covers(near, label, far))
        return Candidate("static", 0.0, [graph.lookup.name(near), graph.lookup.name(far)], [hop], hop.probability)


def find_leads(graph: Graph, text: str, nearby: Sequence[int] = ()) -> Leads | None:
    """None if the text mentions nothing that the graph has a fact about. It may imply the `nearby` concepts."""
    words, index = tag(text), graph.index
    seeds = find_seeds(graph, text, words)
    edges = [_edges(graph, seed) for seed in seeds]
    if not sum(map(len, edges)):
        return None
    for implied, own in _implied(graph, nearby, seeds, np.concatenate(edges)):
        seeds.append(implied)
        edges.append(own)
    seed, place = np.repeat(np.arange(len(seeds)), list(map(len, edges))), np.concatenate(edges)
    far = index.neighbours[place]
    features = np.hstack(
        [
            _of_seeds(graph, seeds, words, text)[seed],
            _of_edges(graph, seeds, seed, place),
            _of_names(graph, seeds, seed, far, words),
            _of_support(graph, seeds, seed, far),
        ],
        dtype=np.float32,
    )
    label, said = index.labels[place], [word.text for word in words]
    hints = _hints(graph, seeds, said, text)[seed, label]
    cues, sought = sorted(set(map(lemma, said))), asking.sought(said, text)
    return Leads(seeds, cues, seed, place, label, far, features, hints, sought, np.zeros(len(far), np.float32))


def find_seeds(graph: Graph, text: str, words: Sequence[Word]) -> list[Seed]:
    """The most salient first."""
    by_family: defaultdict[int, list[Phrase]] = defaultdict(list)
    for phrase in phrases(graph.lookup, text, words):
        by_family[min(phrase.mention.match.forms)].append(phrase)
    seeds = []
    for found in by_family.values():
        phrase = min(found, key=lambda phrase: phrase.hidden)
        name = graph.lookup.name(phrase.mention.match.concept)
        seeds.append(Seed(name, phrase.mention.match.forms, phrase, len(found), *read_name(name)))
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


def _implied(graph: Graph, nearby: Sequence[int], seeds: Sequence[Seed], places: Ints) -> list[tuple[Seed, Ints]]:
    """Each with its edges, less those that the mentioned `seeds` have at `places`."""
    families, found = graph.index.families, []
    mentioned = {families[seed.forms[0]] for seed in seeds}
    reached, taken = set(families[graph.index.neighbours[places]]), set(mentioned)
    for concept in nearby:
        if families[concept] not in taken:
            taken.add(families[concept])
            name = graph.lookup.name(concept)
            own = _edges(graph, seed := Seed(name, graph.lookup.forms(concept), None, 0, *read_name(name)))
            if families[concept] in reached:
                own = own[~np.isin(families[graph.index.neighbours[own]], list(mentioned))]
            found.append((seed, own))
    return found


def _degrees(graph: Graph, concepts: Ints) -> Ints:
    return np.asarray(graph.index.offsets[concepts + 1] - graph.index.offsets[concepts], np.int32)


def _edges(graph: Graph, seed: Seed) -> Ints:
    """The heaviest, with what several forms say of one word only once."""
    index, forms = graph.index, np.array(seed.forms)
    _, places = edges_of(index, forms)
    is_worldly = np.repeat([name not in ABOUT_SPELLING for name in graph.relations], 2)
    families = index.families[index.neighbours[places]]
    places = places[is_worldly[index.labels[places]] & (families != index.families[forms[0]])]
    places = places[np.lexsort((-_degrees(graph, index.neighbours[places]), -index.weights[places]))]
    facts = index.families[index.neighbours[places]].astype(np.int64) * len(is_worldly) + index.labels[places]
    firsts = np.sort(np.unique(facts, return_index=True)[1])
    kept: Ints = places[firsts[: MOST_EDGES if seed.phrase else MOST_EDGES_IF_IMPLIED]]
    return kept


def _hints(graph: Graph, seeds: Sequence[Seed], said: list[str], text: str) -> Matrix:
    """(seeds, labels, hints)"""
    wanted, is_open = asking.wanted_relations(said, text), asking.sought(said, text) is not None

    def row(part: Part | None, label: str) -> list[bool]:
        relation, inverse = parse_written(label)
        of_a_thing, of_an_action = relation in THINGS[inverse] or relation == "IsA", relation in ACTIONS[inverse]
        return [
            is_open,
            is_open and label in wanted,
            not is_open and label in wanted,
            part is Part.VERB and of_a_thing,
            part is Part.NOUN and of_an_action,
        ]

    rows = {part: [row(part, label) for label in graph.labels] for part in {seed.part for seed in seeds}}
    return np.array([rows[seed.part] for seed in seeds], np.float32)


def _of_seeds(graph: Graph, seeds: Sequence[Seed], words: Sequence[Word], text: str) -> Matrix:
    is_asking, said = asking.is_question([word.text for word in words], text), {lemma(word.text) for word in words}
    mentioned = [seed for seed in seeds if seed.phrase]

    def of_phrase(rank: int, seed: Seed, phrase: Phrase) -> list[float]:
        before = {word.text for word in words[max(phrase.places.start - 3, 0) : phrase.places.start]}
        previous = words[phrase.places.start - 1].text if phrase.places.start else ""
        return [
            seed.salience - seeds[0].salience if seed.times == 1 else 0,
            log(1 + rank),
            min(seed.times, 3),
            phrase.hidden,
            *(phrase.part is part for part in (Part.NOUN, Part.VERB, Part.NAME)),
            phrase.places.start / len(words),
            # `what country` and `what kind of store` name the kind of the answer, not the topic.
            previous in ("what", "which") or (previous == "of" and "what" in before),
            previous in ("a", "an"),
            previous in ("at", "from", "in", "into", "on"),
            words[phrase.places.start].text.endswith("ing"),
        ]

    def row(seed: Seed) -> list[float]:
        return [
            seed.phrase is None,
            log(sum(map(graph.lookup.degree, seed.forms))),
            min(len(seed.stems), 3),
            len(seed.stems & said) / len(seed.stems),
            seed.rarity,
            any(seed.stems < other.stems for other in mentioned),
            log(min(len(mentioned), 12)),
            is_asking,
        ]

    phrased = np.array([of_phrase(at, seed, seed.phrase) for at, seed in enumerate(seeds) if seed.phrase], np.float32)
    return np.hstack([list(map(row, seeds)), np.pad(phrased, [(0, len(seeds) - len(phrased)), (0, 0)])])


def _of_edges(graph: Graph, seeds: Sequence[Seed], seed: Ints, place: Ints) -> Matrix:
    index = graph.index
    far, weights = index.neighbours[place], np.log(np.clip(index.weights[place], 0.1, 10))
    heaviest = np.full(len(seeds), -np.inf)
    np.maximum.at(heaviest, seed, weights)
    _, pair, parallel = np.unique(index.families[far] * np.int64(len(seeds)) + seed, False, True, True)
    as_written = np.array([each.forms[0] for each in seeds])[seed]
    is_as_written = (index.offsets[as_written] <= place) & (place < index.offsets[as_written + 1])
    columns = weights, weights - heaviest[seed], np.log(parallel[pair]), is_as_written, np.log(_degrees(graph, far))
    return np.stack(columns, 1, dtype=np.float32)


def _of_names(graph: Graph, seeds: Sequence[Seed], seed: Ints, far: Ints, words: Sequence[Word]) -> Matrix:
    said = {lemma(word.text) for word in words}
    telling = {lemma(word.text): read_name(word.text)[1] for word in words if word.part < Part.LIGHT}
    whole = sum(telling.values()) + 0.1

    def row(own: frozenset[str], name: str) -> tuple[float, ...]:
        stems, rarity = read_name(name)
        shared, in_text = len(stems & own), len(stems & said)
        covered = [telling[stem] for stem in stems | own if stem in telling]
        return (
            min(len(stems), 5),
            rarity,
            shared / len(stems),
            shared / len(own),
            in_text > shared,
            stems <= said,
            min(len(covered), 4),
            sum(covered) / whole,
        )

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
    rows, places = edges_of(index, concepts)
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
