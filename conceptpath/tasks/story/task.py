"""Story plausibility as entailment: each sentence is a hypothesis, and some before it are the premise."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import prod
from pathlib import Path
from statistics import fmean
from typing import ClassVar, Self

from conceptpath.base.errors import InvalidRequest
from conceptpath.base.progress import Advance
from conceptpath.client.tasks import Plausibility, ScoredSentence
from conceptpath.models.folds import families
from conceptpath.models.labels import CONTRADICTION
from conceptpath.models.tokens import Tokens
from conceptpath.tasks.adapters import Frozen, frozen_encoder
from conceptpath.tasks.entailment.model import Entailer, Example
from conceptpath.tasks.entailment.task import Task
from conceptpath.tasks.story.negatives import Kind, altered_stories
from conceptpath.tasks.story.premises import Pair, Premises, pairs_of
from conceptpath.tasks.story.reader import UNBROKEN, Story

# One shared sentence, such as "John woke up.", does not make a family.
SHARED_SENTENCES = 2
LIKELY_BROKEN = 0.5
# Doubts add up over this many sentences and no more, or any long story would be implausible.
STRETCH = 5


class StoryTask(Task[Story, Plausibility]):
    name: ClassVar[str] = "story"
    sought: ClassVar[int] = CONTRADICTION

    negatives: Kind | None = None
    premises: Premises = "related"

    def examples(self, model: Entailer, items: Sequence[Story], seed: int) -> list[Example]:
        """Sentences after a breakpoint have no label. A pair that variants share is learnt once, with more weight."""
        counts = Counter(
            (tokens, place == story.breakpoint)
            for story in items
            for place, (tokens, _) in enumerate(self._pairs(model, story), 1)
            if story.label or place <= story.breakpoint
        )
        weights = {pair: float(count) for pair, count in counts.items()}
        for tokens, weight in self._negatives(model, items, seed):
            if (tokens, False) not in counts:
                weights.setdefault((tokens, True), weight)
        mean = fmean(weights.values())
        return [Example((tokens,), breaks, weight / mean) for (tokens, breaks), weight in weights.items()]

    def judge(self, model: Entailer, items: Sequence[Story], advance: Advance | None = None) -> list[Plausibility]:
        every = [self._pairs(model, story) for story in items]
        conflicts = model.chances([[tokens for tokens, _ in pairs] for pairs in every], advance)
        conflicts = list(map(for_length, conflicts)) if self.premises == "related" else conflicts
        return [
            _verdict(story, [0, *chances], [[], *(premise for _, premise in pairs)])
            for story, pairs, chances in zip(items, every, conflicts, strict=True)
        ]

    def groups(self, items: Sequence[Story]) -> list[str]:
        return families([story.group for story in items], [story.sentences for story in items], SHARED_SENTENCES)

    def more_metrics(self, items: Sequence[Story], verdicts: Sequence[Plausibility]) -> dict[str, float]:
        from sklearn.metrics import precision_recall_fscore_support

        def macro(guesses: list[int]) -> list[float]:
            truths = [story.breakpoint for story in items]
            return list(
                map(float, precision_recall_fscore_support(truths, guesses, average="macro", zero_division=0)[:3])
            )

        names = "breakpoint_precision", "breakpoint_recall", "breakpoint_f1"
        found = dict(zip(names, macro([verdict.breakpoint for verdict in verdicts]), strict=True))
        return found | {"last_sentence_f1": macro([len(story.sentences) - 1 for story in items])[2]}

    @classmethod
    def load(cls, saved: Path, device: str = "auto", frozen: Frozen = frozen_encoder) -> tuple[Self, Entailer]:
        task, model = super().load(saved, device, frozen)
        # A model saved without the setting was trained on the latest sentences.
        task.premises = task.premises if "premises" in task.model_fields_set else "latest"
        return task, model

    def _pairs(self, model: Entailer, story: Story) -> list[Pair]:
        return list(pairs_of(model.encoder.joiner, story, self.premises))

    def _negatives(self, model: Entailer, stories: Sequence[Story], seed: int) -> Iterator[tuple[Tokens, float]]:
        """The likeliest break of each altered story, weighted by that chance, if the untuned model believes in it."""
        if not self.negatives:
            return
        if not model.encoder.knows_entailment:
            raise InvalidRequest("--negatives needs an entailment checkpoint as --encoder, to filter them with.")
        candidates = [
            [tokens for place, (tokens, _) in enumerate(self._pairs(model, story), 1) if place in suspects]
            for story, suspects in altered_stories(stories, self.groups(stories), self.negatives, seed)
        ]
        for pairs, chances in zip(candidates, model.chances(candidates), strict=True):
            if (weight := max(chances)) >= LIKELY_BROKEN:
                yield pairs[chances.index(weight)], round(weight, 2)


def for_length(conflicts: Sequence[float]) -> list[float]:
    """A long story is no likelier to break than the short ones that are learnt from, so each sentence is less so."""
    share = min(STRETCH / len(conflicts), 1)
    return [share * conflict / (share * conflict + (1 - conflict)) for conflict in conflicts]


def stretches(conflicts: Sequence[float]) -> list[float]:
    """The chance that nothing breaks in the few sentences from the second on, from the third on, and so on."""
    return [prod(1 - conflict for conflict in conflicts[at : at + STRETCH]) for at in range(1, len(conflicts))]


def _verdict(story: Story, conflicts: list[float], premises: list[list[int]]) -> Plausibility:
    """A story is as plausible as its worst stretch. The breakpoint is the likeliest first break, from a bad one on."""
    probability, breakpoint = min(stretches(conflicts)), UNBROKEN
    if probability < 0.5:
        start = next(at for at, chance in enumerate(stretches(conflicts), 1) if chance < 0.5)
        intact = accumulate(conflicts[start:], lambda before, conflict: before * (1 - conflict), initial=1.0)
        first_breaks = [before * conflict for before, conflict in zip(intact, conflicts[start:], strict=False)]
        breakpoint = start + first_breaks.index(max(first_breaks))
    return Plausibility(
        plausible=probability >= 0.5,
        probability=probability,
        breakpoint=breakpoint,
        sentences=[
            ScoredSentence(text=text, conflict=conflict, premise_from=min(premise, default=0), premise=premise)
            for text, conflict, premise in zip(story.sentences, conflicts, premises, strict=True)
        ],
    )
