"""Whether a new generator takes over from the one in use."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from conceptpath.base.caches import cache_folder
from conceptpath.base.logistic import area_under_curve
from conceptpath.generator.choice import choose, generator_in_use, lacked_relations, listed
from conceptpath.generator.evaluation import accuracy_of, confidences_and_labels, true_and_false_test_pairs
from conceptpath.generator.inference import PathGenerator
from conceptpath.generator.saved import read_header
from conceptpath.graph.graph import Graph
from conceptpath.graph.holdout import SCHEME, Split
from conceptpath.graph.terms import lemma
from conceptpath.graph.walk_files import GraphOutline, Walk, read_walks

FEWEST_PAIRS, MOST_PAIRS = 20, 1000


class Figures(NamedTuple):
    accuracy: float
    auc: float


class Verdict(NamedTuple):
    takes_over: bool
    reason: str
    figures: tuple[Figures, Figures] | None = None
    """Of the new generator, and of the one that was in use."""


def challenge(new: Path, walks: Sequence[Path], parent: Path | None, graph: Graph, home: Path, device: str) -> Verdict:
    """Put `new` in use if it earns that. It was trained on `walks`, going on from `parent`."""
    old = generator_in_use(home, graph.record).file
    if lacked := lacked_relations(read_header(old)[0], read_header(new)[0], graph.record):
        verdict = Verdict(True, f"the one before it lacks {listed(lacked)}")
    elif parent and read_header(parent)[0].training.holdout != SCHEME:
        verdict = Verdict(False, "it goes on from a generator that may have seen the held-out pairs")
    else:
        verdict = _compare(new, old, walks, graph, cache_folder(home), device)
    if verdict.takes_over:
        choose(home, new, f"as {verdict.reason}", GraphOutline.of(graph.record))
    return verdict


def _compare(new: Path, old: Path, walks: Sequence[Path], graph: Graph, cache: Path, device: str) -> Verdict:
    test = graph.held_out(Split.TEST)
    if len(test) < FEWEST_PAIRS:
        return Verdict(False, f"the stored graph has too few held-out pairs to compare on ({len(test)})")
    if read_header(new)[0].training.holdout != SCHEME:
        test = _unseen(test, walks)
    true, false = true_and_false_test_pairs(graph, test, MOST_PAIRS)
    if len(true) < FEWEST_PAIRS or not false:
        return Verdict(False, "too few held-out pairs are left to compare on: sample walks with --holdout")
    # The new one's prepared weights are not kept, or each loser would push a generator in use out of the cache.
    ours = _figures(PathGenerator.load(new, device), true, false)
    theirs = _figures(PathGenerator.load(old, device, cache=cache), true, false)
    wins = ours.accuracy >= theirs.accuracy and ours.auc >= theirs.auc
    outcome = "at least as well as the one before it" if wins else "worse than the one in use"
    return Verdict(wins, f"it did {outcome} on {len(true):,} held-out pairs", (ours, theirs))


def _unseen(test: Sequence[Walk], files: Sequence[Path]) -> list[Walk]:
    hops = {hop for file in files for walk in read_walks(file) for hop in pairwise(walk[::2])}
    seen = {frozenset(map(lemma, hop)) for hop in hops}
    return [pair for pair in test if frozenset(map(lemma, pair[::2])) not in seen]


def _figures(generator: PathGenerator, true: Sequence[Walk], false: Sequence[Walk]) -> Figures:
    (of_true, labels), (of_false, _) = (confidences_and_labels(generator, pairs) for pairs in (true, false))
    # Rounded as they are shown, so that what reads as a tie is one.
    return Figures(round(accuracy_of(labels, true), 3), round(area_under_curve(of_true, of_false), 3))
