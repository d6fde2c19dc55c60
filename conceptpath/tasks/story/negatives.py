"""More broken stories, made from plausible ones. Whether one really breaks is for a model to weigh."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal, NamedTuple

from conceptpath.tasks.story.reader import Story

Kind = Literal["swap", "replace"]
PER_STORY = 2


class Altered(NamedTuple):
    story: Story
    suspects: range
    """Where it may break."""


def altered_stories(stories: Sequence[Story], groups: Sequence[str], kind: Kind, seed: int) -> Iterator[Altered]:
    """Made of these stories' sentences alone, so nothing leaks from another fold."""
    chance, by_group = Random(seed), dict[str, list[str]]()
    for story, group in zip(stories, groups, strict=True):
        by_group.setdefault(group, []).extend(story.sentences)
    for story, group in zip(stories, groups, strict=True):
        for _ in range(PER_STORY if story.label else 0):
            sentences = list(story.sentences)
            first, last = sorted(chance.sample(range(len(sentences)), 2))
            if kind == "swap":
                sentences[first], sentences[last] = sentences[last], sentences[first]
            else:
                # A sentence from the same family is about the same things, so it can conflict.
                related = [sentence for sentence in by_group[group] if sentence not in sentences]
                sentences[first := last] = chance.choice(related or chance.choice(stories).sentences)
            yield Altered(story._replace(sentences=sentences), range(max(first, 1), last + 1))
