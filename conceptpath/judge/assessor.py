"""From the judge's logits to calibrated chances: that a hop is true, a path sound, and a pair related."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log, prod
from statistics import fmean
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from conceptpath.base.logistic import chance
from conceptpath.graph.candidates import Candidate, doubles_back
from conceptpath.judge.saved import Calibration
from conceptpath.judge.statements import Statement, chain_explains, hop_holds, pair_is_related

Slot = tuple[Candidate, int]
"""A path, and the place of one of its hops."""
Features = list[list[float]]
# A long chain whose neighbours are less alike than this tends to drift, and people find it unnatural.
COHERENT = 0.5


class Reader(Protocol):
    def read(self, statements: Sequence[Statement]) -> list[float]: ...

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]: ...


class Assessor:
    def __init__(self, reader: Reader, calibration: Calibration, paths: Iterable[Candidate]) -> None:
        """For one batch of paths. A pass of the judge costs as much as several statements, so passes are few."""
        self._reader, self._calibration = reader, calibration
        self._logits: dict[Statement, float] = {}
        self._vectors: dict[str, NDArray[np.float32]] = {}
        self._wanted: list[Statement] = []
        self._concepts = [concept for path in paths for concept in path.concepts]

    def expect(self, pairs: Iterable[tuple[str, str]]) -> None:
        """That `relatedness` will be asked for these, so they are read in the next pass."""
        for pair in pairs:
            self._wanted.append(pair_is_related(*pair))
            self._concepts += pair

    def judge(self, paths: Sequence[Candidate], more: Sequence[Slot] = ()) -> None:
        """The paths, and `more` hops of others, in one pass."""
        self._wanted += _about_chains([path for path in paths if len(path.hops) > 1])
        self.judge_hops([*slots_of(paths), *more])
        self.judge_paths(paths)

    def judge_hops(self, slots: Sequence[Slot]) -> None:
        """Sets each hop's probability. A user's own assertion is true as given."""
        slots = [(path, at) for path, at in slots if not path.hops[at].trusted]
        for (path, at), features in zip(slots, self.hop_features(slots), strict=True):
            path.hops[at] = path.hops[at]._replace(probability=chance(self._calibration.hop, features))

    def judge_paths(self, paths: Sequence[Candidate]) -> None:
        """Sets each path's confidence, once its hops are judged. No path is likelier than its weakest hop."""
        for path in paths:
            path.confidence = min(hop.probability for hop in path.hops)
        chains = [path for path in paths if len(path.hops) > 1]
        for path, features in zip(chains, self.chain_features(chains), strict=True):
            path.confidence = min(path.confidence, chance(self._calibration.chain, features))

    def relatedness(self, pairs: Sequence[tuple[str, str]], best: Sequence[float]) -> list[float]:
        """`best` is the confidence of each pair's best path."""
        return [chance(self._calibration.pair, features) for features in self.pair_features(pairs, best)]

    def hop_features(self, slots: Sequence[Slot]) -> Features:
        hops = [(path.concepts[at], path.hops[at], path.concepts[at + 1]) for path, at in slots]
        logits = self._read([hop_holds(here, hop.relation, hop.inverse, there) for here, hop, there in hops])
        return [
            [1, logit, hop.weight is not None, self._likeness(here, there)]
            for (here, hop, there), logit in zip(hops, logits, strict=True)
        ]

    def chain_features(self, chains: Sequence[Candidate]) -> Features:
        logits = self._read(_about_chains(chains))
        return [
            [
                1,
                _log_odds(prod(hop.probability for hop in path.hops)),
                explains,
                min(related, 0),
                len(path.hops) > 2,
                doubles_back(path.hops),
                likeness := fmean(self._likeness(*pair) for pair in pairwise(path.concepts)),
                min(likeness - COHERENT, 0) if len(path.hops) > 2 else 0,
            ]
            for path, explains, related in zip(chains, logits, logits[len(chains) :], strict=False)
        ]

    def pair_features(self, pairs: Sequence[tuple[str, str]], best: Sequence[float]) -> Features:
        self.expect(pairs)
        logits = self._read([pair_is_related(*pair) for pair in pairs])
        return [[1, logit, self._likeness(*pair), top] for pair, logit, top in zip(pairs, logits, best, strict=True)]

    def _read(self, statements: Sequence[Statement]) -> list[float]:
        if new := list({*statements, *self._wanted} - self._logits.keys()):
            self._logits.update(zip(new, self._reader.read(new), strict=True))
        if concepts := sorted(set(self._concepts) - self._vectors.keys()):
            self._vectors.update(zip(concepts, self._reader.embed(concepts), strict=True))
        self._wanted, self._concepts = [], []
        return [self._logits[statement] for statement in statements]

    def _likeness(self, one: str, other: str) -> float:
        return float(self._vectors[one] @ self._vectors[other])


def slots_of(paths: Iterable[Candidate]) -> list[Slot]:
    return [(path, at) for path in paths for at in range(len(path.hops))]


def _about_chains(chains: Sequence[Candidate]) -> list[Statement]:
    ends = [pair_is_related(path.concepts[0], path.concepts[-1]) for path in chains]
    return [*(chain_explains(path.route) for path in chains), *ends]


def _log_odds(probability: float) -> float:
    """Bounded above, so that trusted hops alone do not make a chain sound."""
    probability = min(max(probability, 1e-30), 0.98)
    return log(probability / (1 - probability))
