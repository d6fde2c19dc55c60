"""The reader for multiple-choice questions, in the CommonsenseQA, OpenBookQA and Hugging Face layouts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from conceptpath.base.errors import BadFile
from conceptpath.base.jsonl import read_jsonl


class Question(NamedTuple):
    stem: str
    choices: list[str]
    concept: str | None


def read_questions(path: Path) -> Iterator[Question]:
    for line, record in read_jsonl(path):
        try:
            yield _question(record)
        except (KeyError, TypeError):
            raise BadFile(path, 'expected a "question" with its text, and "choices" with theirs.', line) from None


def _question(record: dict[str, Any]) -> Question:
    fields = record | record["question"] if isinstance(record.get("question"), dict) else record
    stem = fields.get("stem") or fields.get("question_stem") or fields["question"]
    choices = fields.get("choices") or []
    if isinstance(choices, dict):
        choices = choices["text"]
    texts = [choice["text"] if isinstance(choice, dict) else choice for choice in choices]
    concept = fields.get("question_concept") or None
    if not isinstance(choices, list) or not all(isinstance(text, str) for text in (stem, concept or "", *texts)):
        raise TypeError
    return Question(stem, texts, concept)
