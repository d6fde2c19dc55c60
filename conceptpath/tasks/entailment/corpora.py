"""The reader for entailment corpora: MultiNLI, SNLI and FEVER, as JSON, Parquet or tables."""

from pathlib import Path
from typing import NamedTuple

from conceptpath.base.errors import BadFile
from conceptpath.base.records import read_records
from conceptpath.models.labels import LABELS, label_named

COLUMNS = {"premise": ["sentence1", "evidence"], "hypothesis": ["sentence2", "claim"], "label": ["gold_label"]}
NO_CONSENSUS = ("-", "-1")


class Pair(NamedTuple):
    premise: str
    hypothesis: str
    label: int


def read_pairs(path: Path) -> tuple[list[Pair], int]:
    """The pairs, and how many were left out because their labellers did not agree."""
    pairs, skipped = [], 0
    # GLUE's tab-separated files use no quoting, and their sentences may open with a quotation mark.
    for line, record in read_records(path, COLUMNS, 3, unquoted_if="sentence1_parse"):
        premise, hypothesis, name = (
            next((record[key] for key in (column, *synonyms) if key in record), "")
            for column, synonyms in COLUMNS.items()
        )
        if not all(isinstance(text, str) and text.strip() for text in (premise, hypothesis)):
            raise BadFile(path, 'expected the text of a "premise" and "hypothesis", or "evidence" and "claim".', line)
        if (name := str(name).strip().removesuffix(".0")) in NO_CONSENSUS:
            skipped += 1
        # Numbers are in the order that the Hugging Face hub's MultiNLI and SNLI use.
        elif (label := int(name) if name in ("0", "1", "2") else label_named(name)) is None:
            raise BadFile(path, f"the label {name!r} is none of {', '.join(LABELS)}, or FEVER's names for them.", line)
        else:
            pairs.append(Pair(" ".join(premise.split()), " ".join(hypothesis.split()), label))
    if not pairs:
        raise BadFile(path, "the file holds no labelled pair.")
    return pairs, skipped
