"""The reader for stories: the EAT layout, and plain text with one story per paragraph."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from conceptpath.base.errors import BadFile, BadRecord, reading
from conceptpath.base.files import kind_of, read_lines
from conceptpath.base.jsonl import read_placed
from conceptpath.client.tasks import PlausibilityQuery
from conceptpath.tasks.records import read_label, within_limits

UNBROKEN = -1
LABELS = {"plausible": True, "implausible": False}
SENTENCE_END = re.compile(r"[.!?\u2026][\"'\u2019\u201d)]*$")
ABBREVIATION = re.compile(r"\W*(?:(?i:mrs?|ms|dr|prof|st|mt|jr|sr|vs|e\.g|i\.e)|[A-HJ-Z])\.")
# These end a sentence only before a capital: `"Stop!" she said`, `at 5 p.m. today`.
UNSURE_END = re.compile(r"(?:\.\w\.|etc\.|\.\.|[\u2026\"'\u2019\u201d)])$")


class Story(NamedTuple):
    sentences: list[str]
    label: bool | None = None
    """Whether it is plausible."""
    breakpoint: int = UNBROKEN
    id: str | int = ""
    group: str | None = None
    origin: tuple[Path | None, int | str | None] = (None, None)


def story_of(story: object) -> Story:
    sentences = split_sentences(story) if isinstance(story, str) else story
    if isinstance(sentences, list) and len(sentences) < 2:
        raise BadRecord(f"a story needs at least two sentences, and this has {len(sentences)}.")
    return Story([" ".join(sentence.split()) for sentence in within_limits(PlausibilityQuery, story=sentences).story])


def split_sentences(text: str) -> list[str]:
    """At full stops and the like. In a text that has none, each line is a sentence."""
    words, sentences, start = text.split(), [], 0
    if not any(map(SENTENCE_END.search, words)):
        return [line for line in text.splitlines() if line.strip()]
    for end, word in enumerate(words, 1):
        closes = SENTENCE_END.search(word) and not ABBREVIATION.fullmatch(word)
        if end == len(words) or (closes and not (UNSURE_END.search(word) and words[end][0].islower())):
            sentences.append(" ".join(words[start:end]))
            start = end
    return sentences


def read_stories(path: Path, labelled: bool) -> list[Story]:
    stories: list[Story] = []
    for place, record in read_placed(path) if kind_of(path) in (".json", ".jsonl", ".parquet") else _paragraphs(path):
        with reading(path, place):
            if "story" not in record:
                raise BadRecord('expected a "story": a list of sentences.')
            story, label = story_of(record["story"]), read_label(record.get("label"), LABELS, labelled)
            breakpoint = _breakpoint(record.get("breakpoint"), label, len(story.sentences), labelled)
        name, group = record.get("id", len(stories) + 1), record.get("group")
        stories.append(
            Story(story.sentences, label, breakpoint, name, None if group is None else str(group), (path, place))
        )
    if not stories:
        raise BadFile(path, "the file holds no story.")
    return stories


def _breakpoint(given: object, plausible: bool | None, sentences: int, required: bool) -> int:
    if plausible is None or (given is None and (plausible or not required)):
        return UNBROKEN
    allowed = [UNBROKEN] if plausible else range(1, sentences)
    if (number := {str(n): n for n in allowed}.get(str(given).strip().removesuffix(".0"))) is None:
        wanted = "-1, as the story is plausible" if plausible else f"from 1 to {sentences - 1}, counting from 0"
        raise BadRecord(f"the breakpoint {given} is out of range. It has to be {wanted}.")
    return number


def _paragraphs(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for blank, run in groupby(enumerate(read_lines(path), 1), lambda line: line[1].isspace()):
        if not blank:
            numbers, lines = zip(*run, strict=True)
            yield numbers[0], {"story": "".join(lines)}
