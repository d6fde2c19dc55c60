"""Story plausibility as entailment: each sentence is a hypothesis, and those before it are the premise."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import prod
from statistics import fmean
from typing import ClassVar

from conceptpath.base.errors import BadRecord, InvalidRequest, reading
from conceptpath.base.progress import Advance
from conceptpath.client.tasks import Plausibility, ScoredSentence
from conceptpath.models.folds import families
from conceptpath.models.labels import CONTRADICTION
from conceptpath.models.tokens import Joiner, Tokens
from conceptpath.tasks.entailment.model import Entailer, Example
from conceptpath.tasks.entailment.task import Task
from conceptpath.tasks.story.negatives import Kind, altered_stories
from conceptpath.tasks.story.reader import UNBROKEN, Story

# One shared sentence, such as "John woke up.", does not make a family.
SHARED_SENTENCES = 2
LIKELY_BROKEN = 0.5


class StoryTask(Task[Story, Plausibility]):
    name: ClassVar[str] = "story"
    sought: ClassVar[int] = CONTRADICTION

    negatives: Kind | None = None

    def examples(self, model: Entailer, items: Sequence[Story], seed: int) -> list[Example]:
        """Sentences after a breakpoint have no label. A pair that variants share is learnt once, with more weight."""
        counts = Counter(
            (tokens, place == story.breakpoint)
            for story in items
            for place, (tokens, _) in enumerate(_pairs(model.encoder.joiner, story), 1)
            if story.label or place <= story.breakpoint
        )
        weights = {pair: float(count) for pair, count in counts.items()}
        for tokens, weight in self._negatives(model, items, seed):
            if (tokens, False) not in counts:
                weights.setdefault((tokens, True), weight)
        mean = fmean(weights.values())
        return [Example((tokens,), breaks, weight / mean) for (tokens, breaks), weight in weights.items()]

    def judge(self, model: Entailer, items: Sequence[Story], advance: Advance | None = None) -> list[Plausibility]:
        every = [list(_pairs(model.encoder.joiner, story)) for story in items]
        conflicts = model.chances([[tokens for tokens, _ in pairs] for pairs in every], advance)
        return [
            _verdict(story, [0, *chances], [0, *(start for _, start in pairs)])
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

    def _negatives(self, model: Entailer, stories: Sequence[Story], seed: int) -> Iterator[tuple[Tokens, float]]:
        """The likeliest break of each altered story, weighted by that chance, if the untuned model believes in it."""
        if not self.negatives:
            return
        if not model.encoder.knows_entailment:
            raise InvalidRequest("--negatives needs an entailment checkpoint as --encoder, to filter them with.")
        candidates = [
            [tokens for place, (tokens, _) in enumerate(_pairs(model.encoder.joiner, story), 1) if place in suspects]
            for story, suspects in altered_stories(stories, self.groups(stories), self.negatives, seed)
        ]
        for pairs, chances in zip(candidates, model.chances(candidates), strict=True):
            if (weight := max(chances)) >= LIKELY_BROKEN:
                yield pairs[chances.index(weight)], round(weight, 2)


def _pairs(joiner: Joiner, story: Story) -> Iterator[tuple[Tokens, int]]:
    """Each sentence after the first, against as many of the latest as fit, and the first of those."""
    start = 0
    for place, sentence in enumerate(story.sentences[1:], 1):
        asked = joiner.ids(sentence)
        while len(premise := joiner.ids(" ".join(story.sentences[start:place]))) + len(asked) > joiner.room(2):
            if (start := start + 1) == place:
                with reading(*story.origin):
                    raise BadRecord(f"sentences {place - 1} and {place} together are longer than the encoder's window.")
        yield joiner.join([premise, asked]), start


def _verdict(story: Story, conflicts: list[float], starts: list[int]) -> Plausibility:
    """A story is plausible if no sentence breaks it. The breakpoint is the likeliest first break."""
    intact = accumulate(conflicts, lambda before, conflict: before * (1 - conflict), initial=1.0)
    first_breaks = [before * conflict for before, conflict in zip(intact, conflicts, strict=False)]
    probability = prod(1 - conflict for conflict in conflicts)
    return Plausibility(
        plausible=probability >= 0.5,
        probability=probability,
        breakpoint=UNBROKEN if probability >= 0.5 else first_breaks.index(max(first_breaks)),
        sentences=[
            ScoredSentence(text=text, conflict=conflict, premise_from=start)
            for text, conflict, start in zip(story.sentences, conflicts, starts, strict=True)
        ],
    )
