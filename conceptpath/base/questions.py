"""The reader for multiple-choice questions: CommonsenseQA and OpenBookQA, their Hugging Face layouts, and tables."""

import unicodedata
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from conceptpath.base.errors import BadFile, BadRecord, Place, named_place, reading
from conceptpath.base.question_fields import MultipleChoice
from conceptpath.base.records import Record, read_records
from conceptpath.base.tables import is_table
from conceptpath.base.validation import checked

_CHOICE_COLUMNS = {
    letter: [
        f"{word}{gap}{mark}"
        for word in ("choice", "option", "answer")
        for gap in ("", " ", "_")
        for mark in (letter, number)
    ]
    for number, letter in enumerate(ascii_lowercase, 1)
}
COLUMNS = {
    "question": ["stem", "question_stem"],
    **_CHOICE_COLUMNS,
    "answer": ["answerkey", "answer_key", "answer key", "label", "correct"],
    "id": [],
    "question_concept": ["concept", "question concept"],
    "choice 0": [f"{word}{gap}0" for word in ("choice", "option", "answer") for gap in ("", " ", "_")],
}


class Question(NamedTuple):
    stem: str
    choices: list[str]
    concept: str | None = None
    id: str = ""
    labels: tuple[str, ...] = tuple(ascii_uppercase)
    answer: int | None = None
    place: Place = None


def read_questions(path: Path, answered: bool = False) -> list[Question]:
    """All of a file's questions. One without an id gets its number in the file."""
    questions: dict[str, Question] = {}
    in_rows = is_table(path)
    for place, record in read_records(path, COLUMNS, 3):
        with reading(path, place):
            question = question_of(_from_row(record) if in_rows else record)
            question = question._replace(id=question.id or str(len(questions) + 1), place=place)
            if answered and question.answer is None:
                raise BadRecord('the question has no answer. Give its "answerKey", or an "answer" column.')
            if earlier := questions.get(question.id):
                raise BadRecord(f"the id {question.id!r} is also that of {named_place(earlier.place)}.")
        questions[question.id] = question
    if not questions:
        raise BadFile(path, "the file holds no question.")
    return list(questions.values())


def _from_row(row: Record) -> Record:
    if "choice 0" in row:
        raise BadRecord("the choice columns are numbered from 0. Name them A, B, C and so on.")
    choices = [{"label": letter.upper(), "text": row[letter]} for letter in ascii_lowercase if letter in row]
    return {"question": "", **row, "choices": choices}


def question_of(record: Record) -> Question:
    try:
        fields = record | record["question"] if isinstance(record.get("question"), dict) else record
        stem = " ".join((fields.get("stem") or fields.get("question_stem") or fields["question"]).split())
        concept = (fields.get("question_concept") or "").strip() or None
        choices = fields["choices"]
        if isinstance(choices, dict):
            texts, labels = choices["text"], choices.get("label") or [None] * len(choices["text"])
            choices = [{"text": text, "label": label} for text, label in zip([] + texts, labels, strict=True)]  # noqa: RUF005
        # Adding to a list refuses a bare string.
        choices = [choice if isinstance(choice, dict) else {"text": choice} for choice in [] + choices]  # noqa: RUF005
        texts = [" ".join(choice["text"].split()) for choice in choices]
    except (KeyError, TypeError, AttributeError, ValueError):
        raise BadRecord('expected a "question" with its text, and "choices" with theirs.') from None
    checked(MultipleChoice, BadRecord, question=stem, choices=texts, question_concept=concept)
    labels = tuple(str(choice.get("label") or ascii_uppercase[at]).strip() for at, choice in enumerate(choices))
    if len(set(labels)) < len(labels):
        raise BadRecord("two choices have the same label.")
    key = next((fields[name] for name in ("answerkey", "answer") if fields.get(name) not in (None, "")), None)
    name = "" if fields.get("id") is None else str(fields["id"])
    return Question(stem, texts, concept, name, labels, None if key is None else _answer(key, labels, texts))


def _answer(key: object, labels: tuple[str, ...], texts: list[str]) -> int:
    """A bare number is not taken for a position, since files disagree on whether they count from 0 or 1."""
    for names in (labels, texts):
        wanted, *folded = (unicodedata.normalize("NFC", name.casefold()).split() for name in (str(key), *names))
        if wanted in folded:
            return folded.index(wanted)
    raise BadRecord(f"the answer {key!r} is neither a label ({', '.join(labels)}) nor the text of a choice.")
