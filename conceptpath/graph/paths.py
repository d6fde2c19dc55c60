"""Static paths: the rules that a request sets for the search, and a confidence for what it finds."""

from collections.abc import Collection
from functools import lru_cache
from math import exp, log
from pathlib import Path

import numpy as np
import orjson

from conceptpath.base.caches import cached, save_cached
from conceptpath.base.logistic import fit_logistic
from conceptpath.graph import search as kernel
from conceptpath.graph.assertions import Floats
from conceptpath.graph.candidates import Candidate, Found, Hop
from conceptpath.graph.holdout import Split, split_of, swap_tails
from conceptpath.graph.index import Index
from conceptpath.graph.lookup import Lookup
from conceptpath.graph.record import GraphRecord
from conceptpath.graph.relations import SYMMETRIC, is_negative
from conceptpath.graph.search import CONCEPTS, HOPS, LABELS, SCORE, WEIGHTS

# Relations that say little about how two things belong together count for less inside a chain.
VAGUE = ("RelatedTo", "HasContext", "DerivedFrom", "EtymologicallyRelatedTo", "EtymologicallyDerivedFrom", "MannerOf")
VAGUE_TRUST = 0.5
# These deny as much as Not* does: `hot Antonym cold Causes shivering`.
CONTRASTS = ("Antonym", "DistinctFrom")
EDGE_BUDGET = 20_000_000

# Change this with the score or the features, so that stored calibrations are fitted again.
CALIBRATION = 2
CALIBRATION_PAIRS = 2000
# For the features below, as fitted on ConceptNet. A graph too small to calibrate keeps these.
PRIOR = (5.6, 0.67, -0.1, -0.22)


def denies(relation: str) -> bool:
    return is_negative(relation) or relation in CONTRASTS


def separate(heads: list[int], tails: list[int]) -> tuple[list[int], list[int]]:
    """Forms that both ends share stay only with the end that asked for them."""
    return [heads[0], *(c for c in heads[1:] if c not in tails)], [tails[0], *(c for c in tails[1:] if c not in heads)]


class PathFinder:
    def __init__(self, index: Index, lookup: Lookup, record: GraphRecord, cache: Path) -> None:
        self._index, self._lookup, self._record = index, lookup, record
        self._edges = _read_only(index.offsets), _read_only(index.neighbours), _read_only(index.labels)
        self._weights = _read_only(index.weights)
        self._labels = [(name, inverse) for name in record.relations for inverse in (False, True)]
        self._rules = lru_cache(64)(self._build_rules)
        self.coefficients = self._calibration(cache / f"{record.digest}-{len(record.one_hop)}-{CALIBRATION}.json")
        self._search([0], [1], self._rules(None), 1, 1, 1)  # Loads the compiled code before any request waits.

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
        name, labels = self._lookup.name, self._labels
        ends = self._ends(heads, tails)
        bias, by_strength, by_weakness, by_ends = self.coefficients
        paths = []
        confidence = 1.0
        for row, numbers in zip(rows[:limit].tolist(), rows.astype(np.int64).tolist(), strict=False):
            if not (hops := numbers[HOPS]):
                break
            if hops > 1:
                strength, weak = _shape(row[SCORE])
                logit = bias + by_strength * strength + by_weakness * weak + by_ends * ends
                # Never more than that of a path ranked higher, so that `limit` cannot change `connected`.
                confidence = min(confidence, round(1 / (1 + exp(-logit)), 4))
            concepts = list(map(name, numbers[CONCEPTS : CONCEPTS + hops + 1]))
            steps = [Hop(*labels[numbers[LABELS + hop]], row[WEIGHTS + hop]) for hop in range(hops)]
            paths.append(Candidate("static", row[SCORE], concepts, steps, confidence))
        return Found(paths, truncated=bool(rows[limit, HOPS]), exact=exact)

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
            [row], _ = self._search(*ends, chains_only, 3, 1, EDGE_BUDGET)
            return [1.0, *_shape(row[SCORE]), self._ends(*ends)] if row[HOPS] else None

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

    def _ends(self, heads: list[int], tails: list[int]) -> float:
        """Well-connected ends are joined by some chain whether or not they belong together."""
        return log(sum(map(self._lookup.degree, heads)) * sum(map(self._lookup.degree, tails)))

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


def _shape(score: float) -> tuple[float, bool]:
    """The logarithm of a chain's score before any penalty, and whether its shape is weak."""
    weak = score <= 0
    return log(max(score + weak, 1e-15)), weak


def _read_only(array: np.ndarray) -> np.ndarray:
    # Numba would compile once for writable arrays and again for mapped ones.
    view = array.view()
    view.flags.writeable = False
    return view
