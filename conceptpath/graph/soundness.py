"""The chance that a path is sound, from what the graph alone gives. No network is asked.

The coefficients are in soundness.json. `python -m benchmarks.soundness` fits them to the labelled paths.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import exp, log
from operator import mul
from pathlib import Path

import orjson

from conceptpath.base.logistic import chance
from conceptpath.graph.candidates import Hop, doubles_back
from conceptpath.graph.relations import denies

FILE = Path(__file__).with_name("soundness.json")
FITTED = orjson.loads(FILE.read_bytes())
# Past this, more votes for an assertion say nothing more of its truth.
MOST_WEIGHT = 6.0
# That a user's own hop is true does not make its chain explain more, so there it counts as a typical edge.
TYPICAL = 0.8


@lru_cache(1 << 14)
def recorded_hop(relation: str, inverse: bool, weight: float, trusted: bool) -> Hop:
    probability = 1.0 if trusted else chance([*FITTED["hop"], 1], [*hop_features(weight), _offset("hop", relation)])
    return Hop(relation, inverse, weight, probability, trusted)


def hop_features(weight: float) -> list[float]:
    """With an offset for the relation."""
    return [1, log(min(weight, MOST_WEIGHT))]


def chain_confidence(hops: Sequence[Hop], middles: float, pair: float) -> float:
    """`middles` sums the `breadth` of the concepts on the way, and `pair` is from `pair_evidence`."""
    logit, most = _of_hops(tuple(hops))
    return min(round(1 / (1 + exp(-logit - FITTED["middles"] * middles - pair)), 4), most)


def breadth(degree: int) -> float:
    """A hub links anything to anything, and so explains little."""
    return log(degree + 20)


def pair_evidence(features: Sequence[float]) -> float:
    return sum(map(float.__mul__, FITTED["pair"], features))


def pair_features(shared_neighbours: int, head_degree: int, tail_degree: int) -> list[float]:
    return [log(1 + shared_neighbours), log(head_degree * tail_degree)]


def chain_features(hops: Sequence[Hop]) -> list[float]:
    """With an offset for each of the chain's `turns`."""
    return [1, _truth(hops), len(hops) - 2, doubles_back(hops), any(denies(hop.relation) for hop in hops)]


def turns(hops: Sequence[Hop]) -> list[str]:
    """Each relation, and each pair of relations that meet at a concept, the same from either end."""
    names = [hop.relation for hop in hops]
    arriving = [f"{hop.relation}{'<' if hop.inverse else '>'}" for hop in hops]
    leaving = [f"{hop.relation}{'>' if hop.inverse else '<'}" for hop in hops]
    return names + [" ".join(sorted(pair)) for pair in zip(arriving, leaving[1:], strict=False)]


def unjudged_confidence(score: float, hops: int) -> float:
    """For a generated path that the judge has not read."""
    return chance(FITTED["unjudged"], unjudged_features(score, hops))


def unjudged_features(score: float, hops: int) -> list[float]:
    return [1, log(max(score, 1e-9)), hops - 1]


@lru_cache(1 << 16)
def _of_hops(hops: tuple[Hop, ...]) -> tuple[float, float]:
    logit = _of_steps(*[hop[:2] for hop in hops]) + FITTED["chain"][1] * _truth(hops)
    return logit, min([hop.probability for hop in hops])


@lru_cache(1 << 14)
def _of_steps(*steps: tuple[str, bool]) -> float:
    """For hops that are certain. Chains of the same relations recur far more often than those of the same weights."""
    hops = [Hop(*step, None, 1.0) for step in steps]
    logit = sum(map(mul, FITTED["chain"], chain_features(hops)))
    return float(logit + sum(_offset("chain", turn) for turn in turns(hops)))


def _truth(hops: Sequence[Hop]) -> float:
    return sum([log(TYPICAL if hop.trusted else hop.probability) for hop in hops])


def _offset(kind: str, name: str) -> float:
    return float(FITTED[f"{kind} offsets"].get(name, 0))
