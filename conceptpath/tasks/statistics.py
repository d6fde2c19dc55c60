"""How sure an accuracy is, and whether two differ."""

from collections.abc import Sequence
from statistics import fmean

from pydantic import BaseModel


class Accuracy(BaseModel):
    accuracy: float
    interval: tuple[float, float]
    """Wilson's, at 95%."""
    examples: int

    def __str__(self) -> str:
        return (
            f"{self.accuracy:.1%} of {self.examples:,} (95% interval {self.interval[0]:.1%} to {self.interval[1]:.1%})"
        )


class Comparison(BaseModel):
    first: Accuracy
    second: Accuracy
    difference: float
    """Second minus first."""
    only_first: int
    only_second: int
    p_value: float
    """McNemar's exact test, two-sided."""


def accuracy_of(right: Sequence[float]) -> Accuracy:
    """`right` may hold chances, for a system that guesses."""
    from scipy.stats import binomtest

    interval = binomtest(round(sum(right)), len(right)).proportion_ci(method="wilson")
    return Accuracy(accuracy=fmean(right), interval=interval, examples=len(right))


def compare(first: Sequence[bool], second: Sequence[bool]) -> Comparison:
    from scipy.stats import binomtest

    pairs = list(zip(first, second, strict=True))
    lost, gained = pairs.count((True, False)), pairs.count((False, True))
    return Comparison(
        first=accuracy_of(first),
        second=accuracy_of(second),
        difference=(gained - lost) / len(pairs),
        only_first=lost,
        only_second=gained,
        p_value=binomtest(gained, gained + lost).pvalue if gained + lost else 1.0,
    )
