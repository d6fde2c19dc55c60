"""Everyday texts, and the labels of facts that were offered for them. See README.md."""

import csv
from pathlib import Path

from conceptpath.graph.relations import SYMMETRIC

FOLDER = Path(__file__).parent


def _rows(name):
    with (FOLDER / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restkey="rest"))


def texts(split):
    """Each by its id."""
    return {row["id"]: row["text"] for row in _rows("texts.tsv") if row["split"] == split}


def labels():
    """Whether a fact is useful, by its text's id and its `key`."""
    return {(row["id"], key([row["walk"], *row["rest"]])): row["useful"] == "yes" for row in _rows("labels.tsv")}


def key(walk):
    """The same for a path from either end."""
    hops = (walk[at : at + 3] for at in range(0, len(walk) - 1, 2))
    return frozenset((relation.lstrip("_"), *_ends(one, relation, other)) for one, relation, other in hops)


def _ends(one, relation, other):
    if relation in SYMMETRIC:
        return sorted((one, other))
    return (other, one) if relation.startswith("_") else (one, other)
