"""What a question may hold, whether it is sent or read from a file."""

from string import ascii_uppercase
from typing import Annotated

from pydantic import Field

from conceptpath.base.validation import NOT_BLANK, Fields

MAX_QUESTION, MAX_CHOICE, MAX_CHOICES = 2000, 200, len(ascii_uppercase)
Choice = Annotated[str, Field(max_length=MAX_CHOICE, pattern=NOT_BLANK)]


class Question(Fields):
    question: str = Field(max_length=MAX_QUESTION, pattern=NOT_BLANK)
    choices: list[Choice] = Field(min_length=1, max_length=MAX_CHOICES)
    question_concept: str | None = Field(
        default=None, max_length=MAX_CHOICE, description="If absent, the question is grounded from its text."
    )


class MultipleChoice(Question):
    """Evidence can be had for one choice, and an answer needs two."""

    choices: list[Choice] = Field(min_length=2, max_length=MAX_CHOICES)
