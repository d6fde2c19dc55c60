"""Static paths: the rules that a request sets for the search, and the chances of what it finds."""

from collections.abc import Collection
from functools import lru_cache
from math import log
from pathlib import Path

import numpy as np
import orjson
from numpy.typing import NDArray

from conceptpath.base.caches import cached, save_cached
from conceptpath.base.logistic import chance, fit_logistic
from conceptpath.base.memo import Memo
from conceptpath.graph import search as kernel
from conceptpath.graph import soundness
from conceptpath.graph.assertions import Floats, Ints
from conceptpath.graph.candidates import Candidate, Found, Hop
from conceptpath.graph.compiling import compiled
from conceptpath.graph.holdout import Split, split_of, swap_tails
from conceptpath.graph.index import Index, read_only
from conceptpath.graph.lookup import Lookup
from conceptpath.graph.record import GraphRecord
from conceptpath.graph.relations import SYMMETRIC, denies
from conceptpath.graph.search import CONCEPTS, HOPS, LABELS, SCORE, WEIGHTS
from conceptpath.graph.trust import Trust

# Relations that say little about how two things belong together count for less inside a chain.
VAGUE = ("RelatedTo", "HasContext", "DerivedFrom", "EtymologicallyRelatedTo", "EtymologicallyDerivedFrom", "MannerOf")
VAGUE_TRUST = 0.5
EDGE_BUDGET = 20_000_000

# Change this with the score or the features, so that stored calibrations are fitted again.
CALIBRATION = 2
CALIBRATION_PAIRS = 2000
# For the features below, as fitted on ConceptNet. A graph too small to calibrate keeps these.
PRIOR = (5.6, 0.67, -0.1, -0.22)


def separate(heads: list[int], tails: list[int]) -> tuple[list[int], list[int]]:
    """Forms that both ends share stay only with the end that asked for them."""
    if set(heads).isdisjoint(tails):
        return heads, tails
    return [heads[0], *(c for c in heads[1:] if c not in tails)], [tails[0], *(c for c in tails[1:] if c not in heads)]


class PathFinder:
    def __init__(self, index: Index, lookup: Lookup, record: GraphRecord, cache: Path, trust: Trust) -> None:
        self._trust, self._breadth = trust, Memo[int, float](lambda c: soundness.breadth(lookup.degree(c)), 1 << 16)
        self._index, self._lookup, self._record = index, lookup, record
        self._edges = read_only(index.offsets), read_only(index.neighbours), read_only(index.labels)
        self._weights = read_only(index.weights)
        self._labels = labels = [(name, inverse) for name in record.relations for inverse in (False, True)]
        self._hop: Memo[tuple[int, float, bool], Hop] = Memo(
            lambda edge: soundness.recorded_hop(*labels[edge[0]], *edge[1:]), 1 << 14
        )
        self._rules = lru_cache(64)(self._build_rules)
        self.coefficients = self._calibration(cache / f"{record.digest}-{len(record.one_hop)}-{CALIBRATION}.json")
        self.opposites = self._rules(None)[:, kernel.OPPOSITE].astype(np.int16)
        self.find([0], [1], 1, 1)  # Loads the compiled code before any request waits.

    def find(
        self,
        heads: list[int],
        tails: list[int],
        limit: int = 10,
        max_hops: int = 3,
        allowed: frozenset[str] | None = None,
        direction: str = "both",
        budget: int = EDGE_BUDGET,
    ) -> Found:
        """The best paths between two concepts, each given as its forms with the one asked for first."""
        if heads[0] == tails[0]:
            return Found([], truncated=False, exact=True)
        rows, exact = self._search(heads, tails, self._rules(allowed, direction), max_hops, limit + 1, budget)
        if not len(rows):
            return Found([], truncated=False, exact=exact)
        ends = self._degree(heads), self._degree(tails)
        shared = _shared_neighbours(*self._edges[:2], heads[0], tails[0])
        evidence = soundness.pair_evidence(soundness.pair_features(shared, *ends))
        found = zip(rows[:limit].tolist(), rows.astype(np.int64).tolist(), strict=False)
        paths = [self._candidate(row, numbers, evidence) for row, numbers in found]
        return Found(paths, len(rows) > limit, exact, self._relatedness(paths[0], ends))

    def chainable(self, allowed: frozenset[str] | None, direction: str) -> NDArray[np.bool_]:
        """Which labels may be a hop of a chain, and deny nothing."""
        rules = self._rules(allowed, direction)
        return (rules[:, kernel.TRUST] > 0) & (rules[:, kernel.NEGATIVE] == 0)  # type: ignore[no-any-return]

    def shared_neighbours(self, head: int, tail: int) -> int:
        return _shared_neighbours(*self._edges[:2], head, tail)

    def _candidate(self, row: list[float], numbers: list[int], evidence: float) -> Candidate:
        name, trust, here = self._lookup.name, self._trust, numbers[CONCEPTS]
        concepts, hops, middles = [name(here)], [], 0.0
        for at in range(numbers[HOPS]):
            if at:
                middles += self._breadth[here]
            label, there = numbers[LABELS + at], numbers[CONCEPTS + at + 1]
            hops.append(self._hop[label, row[WEIGHTS + at], trust.any and trust.covers(here, label, there)])
            concepts.append(name(here := there))
        confidence = soundness.chain_confidence(hops, middles, evidence) if at else hops[0].probability
        return Candidate("static", row[SCORE], concepts, hops, confidence)

    def _relatedness(self, best: Candidate, ends: tuple[int, int]) -> float:
        """Whether the pair belongs together, whatever the path says of how."""
        return 1.0 if len(best.hops) == 1 else round(chance(self.coefficients, _features(best.score, *ends)), 4)

    def held_out_features(self, split: Split) -> tuple[list[list[float] | None], list[list[float] | None]]:
        """The best chain's features for the split's pairs, edge hidden, and for them with tails swapped."""
        index = self._index
        edges = np.unique(np.linspace(0, len(index.neighbours) - 1, CALIBRATION_PAIRS * 50).astype(np.int64))
        heads, labels, tails = (
            np.searchsorted(index.offsets, edges, "right") - 1,
            index.labels[edges],
            index.neighbours[edges],
        )
        chosen = split_of(index.lemmas[heads], index.lemmas[tails]) == split
        heads, labels, tails = heads[chosen].tolist(), labels[chosen].tolist(), tails[chosen].tolist()
        chains_only = self._build_rules(None)
        chains_only[:, kernel.DIRECT] = 0

        def features(head: int, tail: int) -> list[float] | None:
            ends = self._lookup.forms(head), self._lookup.forms(tail)
            rows, _ = self._search(*ends, chains_only, 3, 1, EDGE_BUDGET)
            return _features(rows[0, SCORE], *map(self._degree, ends)) if len(rows) else None

        swapped = zip(heads, swap_tails(labels, tails), strict=True)
        true = [features(*pair) for pair in zip(heads, tails, strict=True)]
        return true, [features(h, t) for h, t in swapped if h != t and not index.joins(h, t)]

    def _calibration(self, file: Path) -> list[float]:
        if saved := cached(file):
            return [float(value) for value in orjson.loads(saved.read_bytes())]
        true, false = (list(filter(None, rows)) for rows in self.held_out_features(Split.CALIBRATION))
        truths = [1] * len(true) + [0] * len(false)
        coefficients = fit_logistic(true + false, truths, PRIOR, firmness=20)
        save_cached(file, lambda path: path.write_bytes(orjson.dumps(coefficients)))
        return coefficients

    def _search(
        self, heads: list[int], tails: list[int], rules: Floats, max_hops: int, limit: int, budget: int
    ) -> tuple[Floats, bool]:
        heads, tails = separate(heads, tails)
        return kernel.search(
            *self._edges, self._weights, rules, np.array(heads), np.array(tails), max_hops, limit, budget
        )

    def _degree(self, forms: list[int]) -> int:
        return sum(map(self._lookup.degree, forms))

    def _build_rules(self, allowed: Collection[str] | None, direction: str = "both") -> Floats:
        rules = np.zeros((len(self._labels), 4))
        for label, (name, inverse) in enumerate(self._labels):
            followed = name in SYMMETRIC or direction != ("out" if inverse else "in")
            if followed and (allowed is None or name in allowed):
                rules[label, kernel.DIRECT] = 1
                rules[label, kernel.TRUST] = 0 if name in self._record.one_hop else VAGUE_TRUST if name in VAGUE else 1
            rules[label, kernel.NEGATIVE] = denies(name)
            rules[label, kernel.OPPOSITE] = label if name in SYMMETRIC else label ^ 1
        return rules


def _features(score: float, head_degree: int, tail_degree: int) -> list[float]:
    """Of a pair and its best chain. Well-connected ends are joined by one whether or not they belong together."""
    weak = score <= 0
    return [1.0, log(max(score + weak, 1e-15)), weak, log(head_degree * tail_degree)]


@compiled
def _shared_neighbours(offsets: Ints, neighbours: Ints, one: int, other: int) -> int:
    here, there, count, last = offsets[one], offsets[other], 0, -1
    while here < offsets[one + 1] and there < offsets[other + 1]:
        lower = min(neighbours[here], neighbours[there])
        if neighbours[here] == neighbours[there] and lower != last:
            count, last = count + 1, lower
        here, there = here + (neighbours[here] == lower), there + (neighbours[there] == lower)
    return count
