"""The reader for entailment corpora: MultiNLI, SNLI and FEVER, as JSON Lines, Parquet or tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from conceptpath.base.errors import BadFile
from conceptpath.base.jsonl import read_records
from conceptpath.base.tables import is_table, read_table
from conceptpath.tasks.labels import LABELS, label_named

COLUMNS = {"premise": ["sentence1", "evidence"], "hypothesis": ["sentence2", "claim"], "label": ["gold_label"]}
NO_CONSENSUS = ("-", "-1")


class Pair(NamedTuple):
    premise: str
    hypothesis: str
    label: int


def read_pairs(path: Path) -> tuple[list[Pair], int]:
    """The pairs, and how many were left out because their labellers did not agree."""
    pairs, skipped = [], 0
    for line, (premise, hypothesis, name) in _rows(path):
        if not all(isinstance(text, str) and text.strip() for text in (premise, hypothesis)):
            raise BadFile(path, 'expected the text of a "premise" and "hypothesis", or "evidence" and "claim".', line)
        if (name := str(name).strip()) in NO_CONSENSUS:
            skipped += 1
        # Numbers are in the order that the Hugging Face hub's MultiNLI and SNLI use.
        elif (label := int(name) if name in ("0", "1", "2") else label_named(name)) is None:
            raise BadFile(path, f"the label {name!r} is none of {', '.join(LABELS)}, or FEVER's names for them.", line)
        else:
            pairs.append(Pair(premise.strip(), hypothesis.strip(), label))
    if not pairs:
        raise BadFile(path, "the file holds no labelled pair.")
    return pairs, skipped


def _rows(path: Path) -> Iterator[tuple[int, list[Any]]]:
    if is_table(path):
        # GLUE's tab-separated files use no quoting, and their sentences may open with a quotation mark.
        yield from read_table(path, COLUMNS, 3, unquoted_if="sentence1_parse")
        return
    for line, record in read_records(path):
        yield line, [next((record[k] for k in (name, *more) if k in record), None) for name, more in COLUMNS.items()]
