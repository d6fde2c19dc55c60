"""Model-written everyday stories, sound and broken. README.md in this folder gives their notation."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Literal

import orjson

from conceptpath.base.files import replacing
from conceptpath.tasks.story.reader import UNBROKEN, Story

Split = Literal["training", "calibration", "test"]
FOLDER = Path(__file__).parent
FILES = ("brief", "home", "long", "out", "prose", "twins", "work")
MARK = re.compile(r" ([+!~=])(\d*) ")


def everyday_stories(split: Split) -> list[Story]:
    return [
        Story(sentences, breakpoint == UNBROKEN, breakpoint, f"{name}-{number}-{variant}", f"{name}-{number}")
        for name in FILES
        for number, line in _lines(name, split)
        for variant, (sentences, breakpoint) in enumerate(_family(line))
    ]


def write_everyday(split: Split, path: Path) -> int:
    """In the EAT layout. Gives their number."""
    records = [
        {"id": s.id, "story": s.sentences, "label": int(bool(s.label)), "breakpoint": s.breakpoint, "group": s.group}
        for s in everyday_stories(split)
    ]
    with replacing(path) as scratch:
        scratch.write_bytes(orjson.dumps(records, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    return len(records)


def with_asides(stories: Sequence[Story], split: Split, count: int) -> list[Story]:
    """Each with so many sentences that change nothing, at one place. A family gets the same ones, at the same place."""
    asides, padded = [line for _, line in _lines("asides", split)], []
    for story in stories:
        chance = Random(story.group)
        added, at = chance.sample(asides, count), chance.randint(1, 3)
        at = min(at, len(story.sentences) - 1)
        sentences = [*story.sentences[:at], *added, *story.sentences[at:]]
        padded.append(
            story._replace(sentences=sentences, breakpoint=story.breakpoint + count * (story.breakpoint >= at))
        )
    return padded


def _lines(name: str, split: Split) -> Iterator[tuple[int, str]]:
    """A line's number decides its split, so new lines go at the end of a file."""
    for number, line in enumerate((FOLDER / f"{name}.txt").read_text("utf-8").splitlines(), 1):
        if split == ("test" if number % 5 == 0 else "calibration" if number % 10 == 3 else "training"):
            yield number, line


def _family(line: str) -> Iterator[tuple[list[str], int]]:
    slots = [MARK.split(slot) for slot in line.split(" | ")]
    sound = [slot[0] for slot in slots]
    yield sound, UNBROKEN
    for place, slot in enumerate(slots):
        for mark, number, text in zip(slot[1::3], slot[2::3], slot[3::3], strict=True):
            changed, target = [*sound[:place], text, *sound[place + 1 :]], int(number) - 1 if number else place
            if mark != "=":
                yield changed, UNBROKEN if mark == "+" else target
            if mark in "~=":
                yield [*changed[:target], slots[target][slots[target].index("!") + 2]], UNBROKEN
