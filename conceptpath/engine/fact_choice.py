"""From ranked leads to the facts of an answer: true, fair, none repeating another, and joined where two meet."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import log
from typing import NamedTuple

import numpy as np

from conceptpath.base.logistic import chance
from conceptpath.engine.inquiries import CONVINCING, WEIGHED
from conceptpath.engine.leads import Leads, Matrix, Seed, read_name
from conceptpath.engine.proposing import is_fair
from conceptpath.graph.assertions import Ints
from conceptpath.graph.candidates import Candidate, doubles_back
from conceptpath.graph.graph import Graph

# For each fact that is asked for: how many leads are looked at, and how many of those may be judged.
LOOKED_AT, JUDGED = 4, 2.5
# A chain takes the judge as long as four single edges.
MOST_CHAINS = 2
# Two concepts whose vectors have this cosine say the same: `fridge`, `refrigerator`. Less will do if one has
# all the other's words: `melt`, `melt in sun`, or if their sentences are close: `conductor can lead orchestra`,
# `conductor can direct orchestra`. That alone will not do, since a long subject makes any two sentences close.
SAME, SAME_IF_CLOSE, CLOSE_SENTENCES = 0.85, 0.72, 0.88
# Below this logit, a concept that is only implied is more likely a look-alike: `thermometer` for `thermos`.
FAR_FETCHED = -2.0
# A fact's logit gains this share of the log odds by which its confidence, up to the surest, beats a typical one.
TRUTH, TYPICAL, SUREST = 0.2, 0.92, 0.99


class Models(NamedTuple):
    judge: Callable[[Sequence[Candidate]], None]
    """Sets each path's confidence."""
    far_ends: Matrix
    """A vector for each lead."""
    sentences: Matrix


class _Finalist(NamedTuple):
    path: Candidate
    seed: Seed
    stems: frozenset[str]
    """Of its far end."""
    is_mentioned: bool
    vectors: tuple[Matrix, Matrix] | None
    """Of its far end, and of its sentence."""


def shortlist(graph: Graph, leads: Leads, limit: int) -> Ints:
    """The rows of the first leads that may be shown, and that do not say the same in the same words."""
    mentioned, said = frozenset(leads.cues), set()

    def will_do(row: int) -> bool:
        path, seed = leads.path(graph, row), leads.seeds[leads.seed[row]]
        stems = read_name(path.concepts[1])[0]
        # `eating dinner involves eating` says nothing, from either end.
        is_empty = stems <= seed.stems or seed.stems < stems <= mentioned or (not seed.phrase and seed.stems < stems)
        gist = frozenset({stems, seed.stems}), path.hops[0].relation
        if gist in said or (is_empty and not path.hops[0].trusted) or not is_fair(graph, path):
            return False
        said.add(gist)
        return True

    rows = (row for row in range(len(leads.far)) if will_do(row))
    return np.fromiter(islice(rows, LOOKED_AT * max(limit, WEIGHED)), np.int32)


def choose_facts(graph: Graph, leads: Leads, logits: Matrix, limit: int, models: Models | None) -> list[Candidate]:
    """From a ranked `shortlist`, the most relevant first. With no `models`, nothing is left out for being false."""
    finalists = _finalists(graph, leads, logits, models)
    # As many are judged for any smaller limit, so that its facts are the first of the same list.
    weighed = max(limit, WEIGHED)
    kept = _true_ones(finalists, weighed, int(JUDGED * weighed), models)
    kept = sorted(map(_with_verdict, kept) if models else kept, key=lambda each: -each.path.score)[:limit]
    chains = list(islice(_chains(graph, kept, finalists), MOST_CHAINS))
    if models and chains:
        models.judge([chain for _, chain in chains])
    facts = [each.path for each in kept]
    for at, chain in chains:
        if chain.confidence >= CONVINCING:
            facts[at] = chain
    return facts


def _finalists(graph: Graph, leads: Leads, logits: Matrix, models: Models | None) -> list[_Finalist]:
    mentioned, found = frozenset(leads.cues), []
    for row, logit in enumerate(logits.tolist()):
        path, seed = _scored(leads.path(graph, row), logit), leads.seeds[leads.seed[row]]
        stems, vectors = read_name(path.concepts[1])[0], models and (models.far_ends[row], models.sentences[row])
        if seed.phrase or logit >= FAR_FETCHED:
            found.append(_Finalist(path, seed, stems, stems <= mentioned, vectors))
    return found


def _true_ones(finalists: list[_Finalist], limit: int, budget: int, models: Models | None) -> list[_Finalist]:
    """In rounds, so that the judge reads only what would be shown. A false fact makes way for one that it hid."""
    verdicts: dict[int, bool] = {}
    while True:
        shown: dict[int, _Finalist] = {}
        for at, each in enumerate(finalists):
            is_open = verdicts.get(at, len(verdicts) < budget)
            if is_open and len(shown) < limit and not any(_repeats(each, other) for other in shown.values()):
                shown[at] = each
        if not models or not (unread := [at for at in shown if at not in verdicts][: budget - len(verdicts)]):
            return list(shown.values())
        models.judge([finalists[at].path for at in unread])
        verdicts |= {at: finalists[at].path.confidence >= CONVINCING for at in unread}


def _with_verdict(finalist: _Finalist) -> _Finalist:
    sure = min(finalist.path.confidence, SUREST)
    logit = finalist.path.score + TRUTH * (log(sure / (1 - sure)) - log(TYPICAL / (1 - TYPICAL)))
    return finalist._replace(path=_scored(finalist.path, logit))


def _scored(path: Candidate, logit: float) -> Candidate:
    return replace(path, score=round(logit, 4), relevance=chance([1], [round(logit, 4)]))


def _repeats(one: _Finalist, other: _Finalist) -> bool:
    if one.stems == other.seed.stems and other.stems == one.seed.stems:
        return True
    same_topic = not one.seed.stems.isdisjoint(other.seed.stems)
    if one.stems == other.stems:
        # The text's own concepts may each be tied to several others.
        return same_topic or not one.is_mentioned
    is_within = one.stems <= other.stems or other.stems <= one.stems
    if not one.vectors or not other.vectors:
        return same_topic and is_within
    is_close = is_within or one.vectors[1] @ other.vectors[1] >= CLOSE_SENTENCES
    return same_topic and bool(one.vectors[0] @ other.vectors[0] >= (SAME_IF_CLOSE if is_close else SAME))


def _chains(graph: Graph, kept: list[_Finalist], finalists: list[_Finalist]) -> Iterator[tuple[int, Candidate]]:
    """Where the finalists of two mentioned seeds have one far end: the fact's place, and the chain between them."""
    for at, fact in enumerate(kept):
        middle = graph.word_of(fact.path.concepts[1])
        for other in finalists:
            meets = not fact.is_mentioned and graph.word_of(other.path.concepts[1]) == middle
            are_apart = fact.seed.phrase and other.seed.phrase and fact.seed.stems.isdisjoint(other.seed.stems)
            if meets and are_apart and (chain := _chain(graph, fact, other)):
                yield at, chain
                break


def _chain(graph: Graph, fact: _Finalist, other: _Finalist) -> Candidate | None:
    first = fact.path.hops[0]
    heads, tails = (each.seed.forms for each in (fact, other))
    allowed = frozenset({first.relation, other.path.hops[0].relation})
    for path in graph.finder.find(heads, tails, max_hops=2, allowed=allowed).paths:
        extends = len(path.hops) == 2 and path.concepts[1] == fact.path.concepts[1] and path.hops[0][:2] == first[:2]
        if extends and not doubles_back(path.hops) and is_fair(graph, path):
            return replace(path, score=fact.path.score, relevance=fact.path.relevance)
    return None
