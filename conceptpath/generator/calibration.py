"""From what the model says about a pair to the chance that its concepts belong together."""

import random
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from math import exp, log1p
from typing import TYPE_CHECKING

from pydantic import BaseModel

from conceptpath.base.logistic import fit_logistic
from conceptpath.generator.spelling import reverse
from conceptpath.graph.holdout import swap_tails
from conceptpath.graph.walk_files import Walk

if TYPE_CHECKING:
    from conceptpath.generator.network import Reading

# With no held-out pairs, the model's own `linked` is taken at its word.
UNFITTED = (0.0, 1.0, 0.0, 0.0)


def log_sigmoid(logit: float) -> float:
    return min(logit, 0) - log1p(exp(-abs(logit)))


def _features(reading: "Reading") -> tuple[float, ...]:
    return 1.0, reading.linked, reading.near, float(reading.arrival.max())


class Calibration(BaseModel):
    pairs: int = 0
    """How many true pairs it was fitted on."""
    coefficients: Sequence[float] = UNFITTED

    def confidence(self, reading: "Reading") -> float:
        return exp(log_sigmoid(sum(c * x for c, x in zip(self.coefficients, _features(reading), strict=True))))


def calibrate(true: Sequence["Reading"], false: Sequence["Reading"], before: Calibration) -> Calibration:
    """`before` is that of the generator that training went on from. A few pairs hardly move a fit on many."""
    features = [_features(reading) for reading in (*true, *false)]
    truths = [1] * len(true) + [0] * len(false)
    firmness = 5 + max(before.pairs - len(true), 0) / 20
    coefficients = fit_logistic(features, truths, before.coefficients, firmness)
    return Calibration(pairs=max(len(true), before.pairs), coefficients=coefficients)


def true_and_false_pairs(held_out: Sequence[Walk], known: Iterable[Walk], count: int) -> tuple[list[Walk], list[Walk]]:
    """A fixed sample of held-out assertions, half of them reversed, and the same with tails swapped.

    A swap that happens to give a pair from `held_out` or `known` is dropped.
    """
    chance = random.Random(0)
    sample = chance.sample(sorted(held_out), min(count, len(held_out)))
    true = [
        [tail, reverse(label), head] if chance.random() < 0.5 else [head, label, tail] for head, label, tail in sample
    ]
    tails = swap_tails([pair[1] for pair in true], [pair[2] for pair in true])
    false = [[head, label, tail] for (head, label, _), tail in zip(true, tails, strict=True) if head != tail]
    unjoined = {frozenset(pair[::2]) for pair in false}
    for walk in chain(held_out, known):
        unjoined.difference_update(map(frozenset, pairwise(walk[::2])))
    return true, [pair for pair in false if frozenset(pair[::2]) in unjoined]
