"""The three entailment labels, under the names that corpora and checkpoints give them."""

from collections.abc import Mapping

LABELS = ("entailment", "neutral", "contradiction")
ENTAILMENT, NEUTRAL, CONTRADICTION = range(3)
_STEMS = {
    ENTAILMENT: ("entail", "support"),
    NEUTRAL: ("neutral", "notenoughinfo", "nei"),
    CONTRADICTION: ("contradict", "refute"),
}


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name.casefold()))


def label_named(name: str) -> int | None:
    return next((label for label, stems in _STEMS.items() if _letters(name).startswith(stems)), None)


def rows_for_labels(names: Mapping[int, str]) -> list[int] | None:
    """Which of a checkpoint's outputs stands for each of `LABELS`, if it is an entailment checkpoint.

    Published ones differ in their order, and some have one `not_entailment` for the last two.
    """
    rows = {label_named(name): row for row, name in names.items()}
    for row, name in names.items():
        if _letters(name).startswith(("notentail", "nonentail")):
            rows |= {NEUTRAL: row, CONTRADICTION: row}
    return [rows[label] for label in _STEMS] if rows.keys() >= _STEMS.keys() else None
