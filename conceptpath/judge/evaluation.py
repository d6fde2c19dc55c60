"""A judge's quality on the labelled test pairs, and on a graph's held-out assertions."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from pydantic import BaseModel

from conceptpath.base.logistic import area_under_curve
from conceptpath.graph.candidates import Candidate
from conceptpath.judge import yardstick
from conceptpath.judge.assessor import Assessor, slots_of
from conceptpath.judge.examples import Truths
from conceptpath.judge.model import Judge
from conceptpath.judge.statements import hop_holds

BINS = 10
Scored = Sequence[tuple[float, bool]]


class Separation(BaseModel):
    count: int
    true_share: float
    auc: float


class Bin(BaseModel):
    count: int
    confidence: float
    sound_share: float


class Evaluation(BaseModel):
    """A figure is None where the items are all true or all false."""

    hops_off_record: Separation | None
    hops_on_record: Separation | None
    paths: Separation | None
    chains: Separation | None
    graph: Separation | None
    """The stored graph's test assertions, against falsified ones."""
    reliability: list[Bin]


def evaluate(judge: Judge, from_graph: Truths, pair_count: int | None = None) -> Evaluation:
    chosen = set(yardstick.pairs("test")[:pair_count])
    labelled = [path for path in yardstick.paths("test") if path.pair in chosen]
    paths = [path.candidate() for path in labelled]
    Assessor(judge, judge.record.calibration, paths).judge(paths)
    graph = separation(zip(judge.read(list(from_graph)), from_graph.values(), strict=True))
    return measured(labelled, paths, graph)


def measured(
    labelled: Sequence[yardstick.Labelled], paths: Sequence[Candidate], graph: Separation | None = None
) -> Evaluation:
    """`paths` are the labelled ones, judged."""
    hops = {
        hop_holds(path.concepts[at], *path.hops[at][:2], path.concepts[at + 1]): (path.hops[at], truth)
        for (path, at), truth in zip(
            slots_of(paths), (truth for path in labelled for truth in path.truths), strict=True
        )
    }.values()
    scored = [(path.confidence, label.verdict == "sound") for path, label in zip(paths, labelled, strict=True)]
    return Evaluation(
        hops_off_record=separation((hop.probability, truth) for hop, truth in hops if hop.weight is None),
        hops_on_record=separation((hop.probability, truth) for hop, truth in hops if hop.weight is not None),
        paths=separation(scored),
        chains=separation(each for each, path in zip(scored, paths, strict=True) if len(path.hops) > 1),
        graph=graph,
        reliability=reliability(scored),
    )


def separation(scored: Iterable[tuple[float, bool]]) -> Separation | None:
    true, false = list[float](), list[float]()
    for score, truth in scored:
        (true if truth else false).append(score)
    if not true or not false:
        return None
    count = len(true) + len(false)
    return Separation(count=count, true_share=len(true) / count, auc=area_under_curve(true, false))


def reliability(scored: Scored) -> list[Bin]:
    bins = ([each for each in scored if min(int(each[0] * BINS), BINS - 1) == number] for number in range(BINS))
    return [
        Bin(count=len(held), confidence=fmean(each[0] for each in held), sound_share=fmean(each[1] for each in held))
        for held in bins
        if held
    ]
