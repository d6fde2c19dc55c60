"""What a question may hold, whether it is sent or read from a file."""

import re
from string import ascii_uppercase
from typing import Annotated

from pydantic import Field, field_validator

from conceptpath.base.validation import NOT_BLANK, Fields

MAX_QUESTION, MAX_CHOICE, MAX_CHOICES, MAX_CONCEPT = 2000, 2000, len(ascii_uppercase), 200
Choice = Annotated[str, Field(max_length=MAX_CHOICE, pattern=NOT_BLANK)]

_MARKED = re.compile(
    r"""\s*(?:[(\[]?(?P<closed>\d{1,2}|[a-z])[)\]]\.?(?:\s+|(?=[^\W\d]{2}))(?!(?:and|or|&)\s+\(?\w\))
    |(?P<number>\d{1,2})(?:\.\s+|\.(?=[^\W\d]{2})|:\s+(?=[^\W\d]))
    |(?P<letter>[a-z])[.:]\s+(?![a-z]\.\s)
    |\u2022\s*|[-*\u2013]\s+(?=[^\W\d]))(?P<text>\S.*)""",
    re.I | re.S | re.X,
)


def split_marks(choices: list[str]) -> list[tuple[str, str]]:
    """Each choice's typed number or letter, if it has one, and its text: `B) shoe` is `B` and `shoe`."""
    marks = list(map(_MARKED.fullmatch, choices))
    # `E. coli` and `A. Lincoln` look marked too, so a letter and a stop count only where the letters run from A.
    letters = ascii_uppercase[: len(choices)]
    if not all(mark and (mark["letter"] or "A").upper() in letters for mark in marks):
        marks = [None if mark and mark["letter"] else mark for mark in marks]
    return [
        (mark["closed"] or mark["number"] or mark["letter"] or "", mark["text"]) if mark else ("", choice)
        for mark, choice in zip(marks, choices, strict=True)
    ]


class Question(Fields):
    question: str = Field(max_length=MAX_QUESTION, pattern=NOT_BLANK)
    choices: list[Choice] = Field(min_length=1, max_length=MAX_CHOICES)
    question_concept: str | None = Field(
        default=None, max_length=MAX_CONCEPT, description="If absent, the question is grounded from its text."
    )

    @field_validator("choices")
    @classmethod
    def _without_marks(cls, choices: list[str]) -> list[str]:
        return [text for _, text in split_marks(choices)]


class MultipleChoice(Question):
    """Evidence can be had for one choice, and an answer needs two."""

    choices: list[Choice] = Field(min_length=2, max_length=MAX_CHOICES)
