"""The reader for multiple-choice questions, in any of the layouts of `question_layouts`."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

import orjson

from conceptpath.base import question_layouts as layouts
from conceptpath.base.errors import BadFile, BadRecord, Place, named_place, quoted, reading
from conceptpath.base.files import kind_of, read_lines
from conceptpath.base.question_fields import MultipleChoice, split_marks
from conceptpath.base.records import Record, first_of, plainly_named, read_records, read_xml
from conceptpath.base.tables import is_table, read_rows
from conceptpath.base.validation import checked

WHOLE_NUMBER = re.compile(r"(-?\d{1,9})(?:\.0+)?")


class Question(NamedTuple):
    stem: str
    choices: list[str]
    concept: str | None = None
    id: str = ""
    labels: tuple[str, ...] = tuple(ascii_uppercase)
    answer: int | None = None
    place: Place = None


def read_questions(path: Path, answered: bool = False) -> list[Question]:
    """All of a file's questions. One without an id gets its number in the file.

    Unless they have to be `answered`, an answer that cannot be read is no answer.
    """
    questions: dict[str, Question] = {}
    records = list(_records(path))
    keys = _answers_beside(path, len(records)) if answered else None
    for number, (place, record) in enumerate(records):
        with reading(path, place):
            question = question_of({"label": keys[number]} | record if keys else record, answered, is_table(path))
            question = question._replace(id=question.id or str(number + 1), place=place)
            if earlier := questions.get(question.id):
                raise BadRecord(f"the id {question.id!r} is also that of {named_place(earlier.place)}.")
        questions[question.id] = question
    if not questions:
        raise BadFile(path, "the file holds no question.")
    return list(questions.values())


def question_of(record: Record, answered: bool = False, in_table: bool = False) -> Question:
    fields = plainly_named(record)
    if isinstance(fields.get("question"), dict):
        fields |= plainly_named(fields.pop("question"))
    typed, labels = _choices(fields)
    concept = _text(first_of(fields, layouts.CONCEPT)) or None
    asked = checked(MultipleChoice, BadRecord, question=_stem(fields), choices=typed, question_concept=concept)
    if len(set(labels)) < len(labels):
        raise BadRecord("two choices have the same label.")
    name = first_of(fields, layouts.ID)
    question = Question(asked.question, asked.choices, concept, "" if name is None else str(name), labels)
    try:
        return question._replace(answer=_answer(fields, question, typed, in_table))
    except BadRecord:
        if answered:
            raise
        return question


def _records(path: Path) -> Iterator[tuple[Place, Record]]:
    if is_table(path):
        return read_rows(path, layouts.HEADING)
    if kind_of(path) != ".xml":
        return read_records(path)
    items = (item.attrib | {part.tag: part.text for part in item} for item in read_xml(path).iter("item"))
    return ((f"record {number:,}", item) for number, item in enumerate(items, 1))


def _answers_beside(path: Path, questions: int) -> list[str] | None:
    """PIQA, SocialIQA and WinoGrande keep those of `dev.jsonl` in `dev-labels.lst`."""
    if not (file := path.with_name(f"{Path(path.name.removesuffix('.gz')).stem}-labels.lst")).exists():
        return None
    if len(keys := [line.strip() for line in read_lines(file) if line.strip()]) != questions:
        raise BadFile(file, f"expected a line for each of the {questions:,} questions, found {len(keys):,}.")
    return keys


def _text(value: object) -> Any:
    """With single spaces. What is neither text nor a number is left for the check of the fields to name."""
    return " ".join(str(value).split()) if type(value) in (str, int, float) else value


def _stem(fields: Record) -> Any:
    if fields.keys().isdisjoint(layouts.QUESTION):
        raise BadRecord('expected a "question", and its "choices".')
    stem, context = (_text(first_of(fields, names) or "") for names in (layouts.QUESTION, layouts.CONTEXT))
    if not isinstance(context, str):
        raise BadRecord(f"context: expected text, found {quoted(context)}.")
    if not context or not stem or not isinstance(stem, str) or stem.startswith(context):
        return stem
    return f"{context} {layouts.SPELT_OUT.get(stem.casefold(), stem)}"


def _choices(fields: Record) -> tuple[Any, tuple[str, ...]]:
    """Their texts as they were typed, and their labels."""
    choices = first_of(fields, layouts.CHOICES)
    if choices is None:
        choices = _from_own_fields(fields)
    elif isinstance(choices, str):
        try:
            choices = orjson.loads(choices)
        except orjson.JSONDecodeError:
            raise BadRecord('choices: expected a list, such as ["tea", "milk"], or a column for each.') from None
    if isinstance(choices, dict) and "text" in choices:
        texts, labels = choices["text"], choices.get("label")
        if labels and not (isinstance(texts, list) and isinstance(labels, list) and len(texts) == len(labels)):
            raise BadRecord('choices: expected the lists "label" and "text", of one length.')
        choices = [{"label": a, "text": b} for a, b in zip(labels, texts, strict=True)] if labels else texts
    elif isinstance(choices, dict):
        choices = [{"label": label.upper(), "text": text} for label, text in choices.items() if text is not None]
    if not isinstance(choices, list):
        return choices, ()
    parts = [choice if isinstance(choice, dict) else {"text": choice} for choice in choices]
    labels = (_text(first_of(part, ["label"])) or letter for part, letter in zip(parts, ascii_uppercase, strict=False))
    return [_text(part.get("text")) for part in parts], tuple(map(str, labels))


def _from_own_fields(fields: Record) -> list[Record]:
    names: dict[int, str] = {}
    # COPA's premise is in `p`, which is no sixteenth choice.
    for name in sorted(fields.keys() & layouts.CHOICE_FIELDS.keys() - ({"p"} if "o" not in fields else set())):
        if (other := names.setdefault(layouts.CHOICE_FIELDS[name], name)) != name:
            raise BadRecord(f"both {other!r} and {name!r} could be the same choice. Rename one.")
    if not names:
        raise BadRecord('expected "choices": a list, or a field for each, named A, B and so on.')
    return [
        {"label": ascii_uppercase[(number - (0 not in names)) % len(ascii_uppercase)], "text": fields[name]}
        for number, name in sorted(names.items())
        if fields[name] not in (None, "")
    ]


def _answer(fields: Record, question: Question, typed: list[str], in_table: bool) -> int:
    """A label comes first, then a number that is known to be a position, then a choice's text."""
    if (key := first_of(fields, layouts.ANSWER)) is None:
        raise BadRecord('the question has no answer. Give its "answerKey", or an "answer" column.')
    marks, size = [mark for mark, _ in split_marks(typed)], len(typed)
    if (labelled := _find(key, marks if all(marks) else [], question.labels)) is not None:
        return labelled
    by_text = _find(key, question.choices, typed)
    if digits := WHOLE_NUMBER.fullmatch(str(key).strip()):
        number, first, is_text = int(digits[1]), layouts.first_number(fields), isinstance(key, str)
        if first is None and not is_text and not fields.keys().isdisjoint(layouts.CHOICES):
            first = 0
        if first is not None and 0 <= number - first < size:
            return number - first
        if first is not None and by_text is None:
            raise BadRecord(f"the answer {number} is out of range. Here it counts from {first} to {first + size - 1}.")
        positions = {number, number - 1} & set(range(size))
        if first is None and positions - {by_text} and (by_text is None or in_table or not is_text):
            meanings = "a position from 0 or from 1" if by_text is None else "a choice's text or a position"
            raise BadRecord(f"the answer {number} is ambiguous: it could be {meanings}. Write the choice's letter.")
    if by_text is None:
        labels = ", ".join(question.labels)
        raise BadRecord(f"the answer {quoted(key)} is neither a label ({labels}) nor the text of a choice.")
    return by_text


def _find(key: object, *listings: Iterable[str]) -> int | None:
    """Its place in the first listing that has it."""
    for names in listings:
        wanted, *folded = (unicodedata.normalize("NFC", name.casefold()).split() for name in (str(key), *names))
        if wanted in folded:
            return folded.index(wanted)
    return None
