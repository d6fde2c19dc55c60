"""The judge as the generator's teacher: which walks to keep, and which of its own guesses are mistakes."""

from collections.abc import Iterable, Sequence
from itertools import batched, pairwise
from typing import NamedTuple

from conceptpath.base.hashing import text_hashes
from conceptpath.base.progress import Advance
from conceptpath.client import Knowledge, Path, Paths
from conceptpath.engine.inquiries import CONVINCING
from conceptpath.graph.holdout import Split, split_of
from conceptpath.graph.terms import lemma
from conceptpath.graph.walk_files import Walk
from conceptpath.judge import yardstick

# Between this and `CONVINCING`, the judge is too unsure to teach either way.
REFUTED = 0.15
AT_ONCE = 100


class Lessons(NamedTuple):
    walks: list[Walk]
    mistakes: list[Walk]
    """Single hops that are false."""


def judged_lessons(knowledge: Knowledge, walks: Sequence[Walk], guesses: int, advance: Advance) -> Lessons:
    """The walks whose every hop is believed, and the generator's guesses for the first hop of `guesses` of them."""
    kept: list[Walk] = []
    for some in batched(walks, AT_ONCE):
        checked = iter(knowledge.check(walk[at - 1 : at + 2] for walk in some for at in range(1, len(walk), 2)))
        kept += [walk for walk in some if min([next(checked).confidence for _ in walk[1::2]]) >= CONVINCING]
        advance(len(some))
    guessed: list[Path] = []
    for pairs in batched(dict.fromkeys((walk[0], walk[2]) for walk in kept[:guesses]), AT_ONCE):
        answers = knowledge.paths_batch(pairs, source="generated", max_hops=1, limit=4, order="score")
        if routes := [path.as_walk() for answer in answers if isinstance(answer, Paths) for path in answer.paths]:
            guessed += knowledge.check(routes)
        advance(len(pairs))
    return Lessons(
        kept + [path.as_walk() for path in guessed if path.confidence >= CONVINCING],
        [path.as_walk() for path in guessed if path.confidence < REFUTED],
    )


def labelled_lessons() -> Lessons:
    """From the labelled training pairs, and the facts written for training."""
    paths = yardstick.paths("train")
    false = (
        path.route[2 * at : 2 * at + 3]
        for path in paths
        for at, truth in enumerate(path.truths)
        if not truth and not path.on_record[at] and path.pair.is_related
    )
    sound = [*(path.route for path in paths if path.verdict == "sound"), *yardstick.written_facts()]
    return Lessons(list(map(list, sound)), list(map(list, dict.fromkeys(false))))


def not_held_out(walks: Iterable[Walk]) -> list[Walk]:
    """Without those that join a held-out pair of the graph, or a labelled pair that is not for training."""
    withheld = {frozenset(map(lemma, pair[:2])) for part in ("calibration", "test") for pair in yardstick.pairs(part)}

    def may_learn(walk: Walk) -> bool:
        lemmas = list(map(lemma, walk[::2]))
        hashes = text_hashes(lemmas)
        pairs = map(frozenset, [*pairwise(lemmas), (lemmas[0], lemmas[-1])])
        return withheld.isdisjoint(pairs) and bool((split_of(hashes[:-1], hashes[1:]) == Split.TRAIN).all())

    return list(filter(may_learn, walks))
