"""The fields under which data sets and people keep a question's parts, spelt as `field_name` spells them."""

from collections.abc import Collection
from string import ascii_lowercase
from typing import NamedTuple

from conceptpath.base.tables import Heading, field_name

QUESTION = ("stem", "questionstem", "question", "asksfor", "goal", "sentence", "ctx", "prompt")
CONTEXT = ("context", "premise", "p", "passage", "paragraph", "article")
CHOICES = ("choices", "options", "endings")
ANSWER = ("answerkey", "answer", "correct", "label", "correctanswer", "mostplausiblealternative")
CONCEPT = ("questionconcept", "concept")
ID = ("id", "qid")

# COPA's question is one of two words.
SPELT_OUT = {"cause": "What was the cause?", "effect": "What happened as a result?"}

_LETTERED = {
    f"{word}{letter}": place
    for word in ("", "choice", "option", "answer")
    for place, letter in enumerate(ascii_lowercase, 1)
}
_NUMBERED = {f"{word}{n}": n for word in ("choice", "option", "answer", "sol", "ending", "a") for n in range(27)}
CHOICE_FIELDS = _LETTERED | _NUMBERED
"""For choices that have a field each, with their numbers."""


class Numbering(NamedTuple):
    fields: set[str]
    first: int
    """The number that stands for the first choice, in an answer."""


# Files disagree on this, so a number is a position only in a layout that is known by its fields.
NUMBERINGS = {
    "PIQA": Numbering({"goal", "sol1", "sol2"}, 0),
    "WinoGrande": Numbering({"sentence", "option1", "option2"}, 1),
    "COPA": Numbering({"p", "a1", "a2", "asksfor"}, 1),
    "COPA in SuperGLUE": Numbering({"premise", "question", "choice1", "choice2"}, 0),
    "SocialIQA": Numbering({"context", "question", "answera", "answerb", "answerc"}, 1),
    "HellaSwag": Numbering({"ctx", "endings"}, 0),
}


def first_number(fields: Collection[str]) -> int | None:
    if any(CHOICE_FIELDS.get(name) == 0 for name in fields):
        return 0
    return next((first for marks, first in NUMBERINGS.values() if marks.issubset(fields)), None)


def _is_header(names: set[str]) -> bool:
    return not names.isdisjoint(QUESTION) and (len(names & CHOICE_FIELDS.keys()) > 1 or not names.isdisjoint(CHOICES))


def _as_in_mmlu(cells: list[str]) -> list[str] | None:
    """A question, its choices and the letter of one of them."""
    filled = max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)
    letters = list(ascii_lowercase[: max(filled - 2, 0)])
    is_row = len(letters) > 1 and field_name(cells[filled - 1]) in letters
    return ["question", *letters, "answer"] if is_row else None


HEADING = Heading(field_name, _is_header, "question,A,B,C,D,answer, with a letter for each choice", _as_in_mmlu)
