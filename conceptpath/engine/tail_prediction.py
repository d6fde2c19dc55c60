"""A head's tails as the judge sees them: those on record, and the best that could be borrowed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from conceptpath.engine.borrowing import Borrowed, Borrower
from conceptpath.engine.inquiries import Claim, End
from conceptpath.graph import relations
from conceptpath.graph.candidates import Hop
from conceptpath.graph.stereotypes import ABOUT_WORDS, is_generalisation
from conceptpath.graph.terms import lemma

if TYPE_CHECKING:
    from conceptpath.engine.pipeline import Pipeline

Step = tuple[str, bool]
"""A relation, and whether it is an inverse."""

# True of nearly anything, so they tell a reader nothing.
VACUOUS = frozenset(
    {"action", "activity", "anything", "anywhere", "artifact", "concept", "do", "do something", "earth", "entity"}
    | {"everything", "everywhere", "exist", "it", "item", "many part", "many thing", "matter", "noun", "object"}
    | {"physical object", "something", "somewhere", "stuff", "thing", "this", "universe", "use", "word", "world"}
)
# By these, a part of the head's own name only says it again: `winning a raffle Causes winning`.
ECHOING = frozenset({"Causes", "HasFirstSubevent", "HasLastSubevent", "HasProperty", "HasSubevent", "MotivatedByGoal"})
# The rule on stereotypes leaves these groups out.
SEXES = frozenset({"boy", "female", "girl", "guy", "husband", "lady", "male", "man", "wife", "woman"})
# Names this alike say the same: `keeping papers together`, `holding papers together`.
SAME = 0.88


class Judged(NamedTuple):
    head: str
    """The form of it that the edge leaves."""
    hop: Hop
    tail: str


@dataclass(frozen=True)
class Prediction:
    head: End
    gloss: str | None
    recorded: tuple[Judged, ...]
    """With the probabilities that the graph alone gives."""
    steps: tuple[Step, ...]
    """What to borrow tails for."""
    each: int
    most: int
    """How many borrowed tails the judge reads, for each step and in all."""

    @property
    def size(self) -> int:
        return len(self.recorded) + self.most

    def run(self, pipeline: "Pipeline") -> list[Judged]:
        borrowed = self.finalists(pipeline)
        asked = [(each.head, each.hop[:2], each.tail) for each in self.recorded]
        asked += [(self.head.name, step, tail.name) for step, tail in borrowed]
        found = pipeline.check([Claim((End(head, ()), End(tail, ())), (step,)) for head, step, tail in asked])
        return [Judged(head, each.paths[0].hops[0], tail) for (head, _, tail), each in zip(asked, found, strict=True)]

    def finalists(self, pipeline: "Pipeline") -> list[tuple[Step, Borrowed]]:
        if not self.steps:
            return []
        graph = pipeline.graph
        borrower = Borrower(graph, pipeline.vectors, self.head, self.gloss)
        found = []
        for step in self.steps:
            offered = borrower.tails(graph.labels.index(relations.written(*step)))
            telling = islice((tail for tail in offered if self._tells(step, tail.name)), 2 * self.each)
            known = [each.tail for each in self.recorded if each.hop[:2] == step]
            found += [(step, tail) for tail in _distinct(pipeline, known, telling)[: self.each]]
        return nlargest(self.most, found, key=lambda each: each[1].promise)

    def _tells(self, step: Step, tail: str) -> bool:
        head = self.head.name
        repeats = step[0] in ECHOING and set(lemma(tail).split()) <= set(lemma(head).split())
        return not (
            repeats or is_vacuous(tail) or is_group(tail) or is_generalisation(head, relations.written(*step), tail)
        )


def is_predictable(relation: str) -> bool:
    """What is denied of a neighbour, or said of its name, says nothing of the head. Nor has the judge learnt these."""
    return not (relations.denies(relation) or relation in ABOUT_WORDS or relation in ("Synonym", "DefinedAs"))


def is_group(name: str) -> bool:
    """Whether it names people of whom a guess would be a stereotype. The rule lets nothing idle be said of those."""
    return lemma(name).split()[-1] in SEXES or name.endswith(" people") or is_generalisation(name, "CapableOf", "sit")


def is_vacuous(tail: str) -> bool:
    return lemma(tail) in VACUOUS


def _distinct(pipeline: "Pipeline", known: Sequence[str], tails: Iterable[Borrowed]) -> list[Borrowed]:
    tails = list(tails)
    vectors = pipeline.embed([*known, *(tail.name for tail in tails)])
    is_same = vectors @ vectors.T >= SAME
    kept = list(range(len(known)))
    for at in range(len(known), len(vectors)):
        if not is_same[at, kept].any():
            kept.append(at)
    return [tails[at - len(known)] for at in kept[len(known) :]]
