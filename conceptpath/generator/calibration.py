"""From what the model says about a pair to the chance that its concepts belong together."""

import random
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from math import exp, log1p
from typing import Any, NamedTuple

from numpy.typing import NDArray
from pydantic import BaseModel

from conceptpath.base.logistic import fit_logistic
from conceptpath.generator.spelling import reverse
from conceptpath.graph.holdout import swap_tails
from conceptpath.graph.walk_files import Walk

# With no held-out pairs, the model's own `linked` is taken at its word.
UNFITTED = (0.0, 1.0, 0.0, 0.0)


def log_sigmoid(logit: float) -> float:
    return min(logit, 0) - log1p(exp(-abs(logit)))


class Reading(NamedTuple):
    """What the model says of a pair: two logits, then log-probabilities by label. See `Targets`."""

    linked: float
    near: float
    arrival: NDArray[Any]
    onward: NDArray[Any]

    @property
    def features(self) -> tuple[float, float, float]:
        return self.linked, self.near, float(self.arrival.max())


class Calibration(BaseModel):
    pairs: int = 0
    """How many true pairs it was fitted on."""
    coefficients: Sequence[float] = UNFITTED

    def confidence(self, linked: float, near: float, likeliest: float) -> float:
        """From a reading's `features`."""
        bias, of_linked, of_near, of_likeliest = self.coefficients
        return exp(log_sigmoid(bias + of_linked * linked + of_near * near + of_likeliest * likeliest))


def calibrate(true: Sequence[Reading], false: Sequence[Reading], before: Calibration) -> Calibration:
    """`before` is that of the generator that training went on from. A few pairs hardly move a fit on many."""
    features = [(1.0, *reading.features) for reading in (*true, *false)]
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
