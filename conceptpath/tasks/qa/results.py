"""Answers as files and figures. Nothing here needs PyTorch."""

import csv
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import orjson

from conceptpath.base.errors import BadFile
from conceptpath.base.files import replacing
from conceptpath.base.questions import Question
from conceptpath.base.records import read_jsonl
from conceptpath.client.tasks import Answer
from conceptpath.tasks.qa.fetching import ChoiceFacts
from conceptpath.tasks.statistics import Accuracy, Comparison, accuracy_of, compare

FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")


def are_right(questions: Sequence[Question], answers: Sequence[Answer]) -> list[bool]:
    return [a.answer == q.labels[q.answer or 0] for q, a in zip(questions, answers, strict=True)]


class Evaluation(Accuracy):
    majority_accuracy: float
    """Of always choosing the position that is most often right."""


def evaluation_of(questions: Sequence[Question], answers: Sequence[Answer]) -> Evaluation:
    commonest = max(Counter(question.answer for question in questions).values())
    return Evaluation(**dict(accuracy_of(are_right(questions, answers))), majority_accuracy=commonest / len(questions))


def direct_edge_accuracy(questions: Sequence[Question], facts: Sequence[list[ChoiceFacts]]) -> Accuracy:
    """What guessing among the choices that have a triple, or among all if none has, scores on average."""
    chances = []
    for question, known in zip(questions, facts, strict=True):
        joined = [place for place, (evidence, _) in enumerate(known) if evidence and evidence.triple]
        guessed = joined or range(len(known))
        chances.append((question.answer in guessed) / len(guessed))
    return accuracy_of(chances)


def write_predictions(path: Path, questions: Sequence[Question], answers: Sequence[Answer]) -> None:
    """The leaderboard's `id,label`, which has no header. A cell that a spreadsheet would run gets a leading `'`."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        for question, answer in zip(questions, answers, strict=True):
            cells = ("'" * cell.startswith(FORMULA_MARKS) + cell for cell in (question.id, answer.answer))
            csv.writer(file, lineterminator="\n").writerow(cells)


def write_scores(path: Path, questions: Sequence[Question], answers: Sequence[Answer]) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        for question, answer, right in zip(questions, answers, are_right(questions, answers), strict=True):
            gold = question.labels[question.answer or 0]
            record = {"id": question.id, "question": question.stem, "gold": gold, "correct": right}
            file.write(orjson.dumps(record | answer.model_dump(), option=orjson.OPT_APPEND_NEWLINE))


def compare_files(first: Path, second: Path) -> Comparison:
    one, other = _read_scores(first), _read_scores(second)
    if unpaired := one.keys() ^ other.keys():
        raise BadFile(second, f"expected the same questions as {first}, but only one has {min(unpaired)[0]!r}.")
    return compare(list(one.values()), [other[key] for key in one])


def _read_scores(path: Path) -> dict[tuple[str, str], bool]:
    scores = {}
    for line, record in read_jsonl(path):
        key = str(record.get("id")), str(record.get("question"))
        if key in scores or not isinstance(record.get("correct"), bool):
            raise BadFile(path, "expected each question once, as `conceptpath qa evaluate --out` writes it.", line)
        scores[key] = record["correct"]
    if not scores:
        raise BadFile(path, "the file holds no question.")
    return scores
