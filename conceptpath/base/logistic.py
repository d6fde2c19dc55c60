"""Logistic regression on a few features, for calibrating confidences."""

from collections.abc import Sequence
from math import exp

import numpy as np
from numpy.typing import ArrayLike


def fit_logistic(features: ArrayLike, truths: ArrayLike, prior: Sequence[float], firmness: float) -> list[float]:
    """The coefficients. `firmness` draws them towards `prior`, which is all that is left of a small sample."""
    start = np.array(prior, float)
    x, y = np.reshape(np.asarray(features, float), (-1, len(start))), np.asarray(truths, float)
    # The curvature is never greater than this, so every step improves the fit.
    step = np.linalg.inv(x.T @ x / 4 + firmness * np.eye(len(start)))
    coefficients = start.copy()
    for _ in range(200):
        predicted = (1 + np.tanh(x @ coefficients / 2)) / 2
        coefficients += step @ (x.T @ (y - predicted) - firmness * (coefficients - start))
    return [round(float(value), 4) for value in coefficients]


def area_under_curve(true_scores: ArrayLike, false_scores: ArrayLike) -> float:
    """The chance that a true example outscores a false one, with ties counted as half."""
    true, false = np.asarray(true_scores), np.sort(false_scores)
    below = np.searchsorted(false, true, "left") + np.searchsorted(false, true, "right")
    return float(below.mean() / 2 / len(false))


def chance(coefficients: Sequence[float], features: Sequence[float]) -> float:
    """To four figures, so that unlikely things keep their order."""
    logit = min(max(sum(c * x for c, x in zip(coefficients, features, strict=True)), -50), 50)
    return float(f"{1 / (1 + exp(-logit)):.4g}")
