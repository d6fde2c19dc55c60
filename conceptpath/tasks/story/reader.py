"""The reader for stories: records, tables, and plain text with one story per paragraph."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from conceptpath.base.errors import BadFile, BadRecord, Place, reading
from conceptpath.base.files import read_lines
from conceptpath.base.records import Record, holds_records, read_records
from conceptpath.base.tables import is_table, read_rows
from conceptpath.client.tasks import PlausibilityQuery
from conceptpath.tasks.fields import read_label, within_limits
from conceptpath.tasks.story.layouts import HEADING, stories_in
from conceptpath.tasks.story.sentences import may_be_several, paragraphs, split_sentences

UNBROKEN = -1
LABELS = {"plausible": True, "implausible": False}


class Story(NamedTuple):
    sentences: list[str]
    label: bool | None = None
    """Whether it is plausible."""
    breakpoint: int = UNBROKEN
    id: str | int = ""
    group: str | None = None
    origin: tuple[Path | None, Place] = (None, None)


def story_of(story: object) -> Story:
    sentences = story
    if isinstance(story, str):
        within_limits(PlausibilityQuery, story=story)
        sentences = split_sentences(story)
    if isinstance(sentences, list) and len(sentences) < 2:
        raise BadRecord(f"a story needs at least two sentences, and this has {len(sentences)}.")
    return Story([" ".join(sentence.split()) for sentence in within_limits(PlausibilityQuery, story=sentences).story])


def read_stories(path: Path, labelled: bool) -> list[Story]:
    stories: list[Story] = []
    for place, given in _records(path):
        with reading(path, place):
            for record in stories_in(given):
                story, label = story_of(record.get("story", [])), read_label(record.get("label"), LABELS, labelled)
                breakpoint = _breakpoint(record.get("breakpoint"), label, len(story.sentences), labelled)
                name, group = record.get("id", len(stories) + 1), record.get("group")
                group = None if group is None else str(group)
                stories.append(Story(story.sentences, label, breakpoint, name, group, (path, place)))
    if not stories:
        raise BadFile(path, "the file holds no story.")
    return stories


def _records(path: Path) -> Iterator[tuple[Place, Record]]:
    if holds_records(path):
        return read_rows(path, HEADING) if is_table(path) else read_records(path)
    found = list(paragraphs(read_lines(path)))
    if len(found) == 1 and may_be_several(found[0][1]):
        remedy = "Put a blank line between stories, or put a single story on one line."
        raise BadFile(path, f"these lines could be one story, or a story each. {remedy}", found[0][0])
    return ((line, {"story": text}) for line, text in found)


def _breakpoint(given: object, plausible: bool | None, sentences: int, required: bool) -> int:
    if plausible is None or (given is None and (plausible or not required)):
        return UNBROKEN
    allowed = [UNBROKEN] if plausible else range(1, sentences)
    if (number := {str(n): n for n in allowed}.get(str(given).strip().removesuffix(".0"))) is None:
        wanted = "-1, as the story is plausible" if plausible else f"from 1 to {sentences - 1}, counting from 0"
        raise BadRecord(f"the breakpoint {given} is out of range. It has to be {wanted}.")
    return number
