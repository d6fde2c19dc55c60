"""The reader for a file of texts: one on each line, or one in each record."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from conceptpath.base.errors import BadFile, Place
from conceptpath.base.files import read_lines
from conceptpath.base.prose import is_heading, without_list_mark
from conceptpath.base.records import Record, holds_records, read_records

FIELDS = ("text", "question", "question_stem", "stem", "sentence", "prompt")


class Text(NamedTuple):
    id: str
    text: str
    place: Place


def read_texts(path: Path) -> list[Text]:
    """One without an id gets its number in the file."""
    found = _in_records(path) if holds_records(path) else _in_lines(path)
    if not (texts := [text._replace(id=text.id or str(number)) for number, text in enumerate(found, 1)]):
        raise BadFile(path, "the file holds no text.")
    return texts


def _in_lines(path: Path) -> Iterator[Text]:
    for number, line in enumerate(read_lines(path), 1):
        if not is_heading(line) and (text := " ".join(without_list_mark(line).split())):
            yield Text("", text, number)


def _in_records(path: Path) -> Iterator[Text]:
    for place, record in read_records(path, {FIELDS[0]: FIELDS[1:], "id": []}):
        if not (text := _text_of(record)):
            raise BadFile(path, 'expected a "text" or a "question" that is not empty.', place)
        yield Text("" if record.get("id") is None else str(record["id"]), text, place)


def _text_of(record: Record) -> str:
    value = next(filter(None, map(record.get, FIELDS)), None)
    if isinstance(value, dict):  # CommonsenseQA's `question` holds the `stem`.
        return _text_of(value)
    return " ".join(value.split()) if isinstance(value, str) else ""
