"""The reader for a user's own table of `head,relation,tail[,weight]`."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import pyarrow as pa

from conceptpath.base.errors import BadFile
from conceptpath.base.progress import Advance
from conceptpath.base.tables import read_table
from conceptpath.graph import relations
from conceptpath.graph.attachments import FACTS
from conceptpath.graph.terms import MAX_LENGTH, literal
from conceptpath.ingest.rows import RelationFilter, usable_weight

COLUMNS = {
    "head": ("subject", "start"),
    "relation": ("predicate", "rel"),
    "tail": ("object", "end"),
    "weight": ("weights", "score"),
}
OTHER_LANGUAGE = re.compile(r"/c/(?!en/)[\w-]+/")


def read_edge_table(path: Path, wanted: RelationFilter, dropped: Counter[str], advance: Advance) -> Iterator[pa.Table]:
    rows = _rows(path, wanted, dropped, advance)
    while block := list(islice(rows, 100_000)):
        yield pa.table(list(zip(*block, strict=True)), schema=FACTS)


def _rows(
    path: Path, wanted: RelationFilter, dropped: Counter[str], advance: Advance
) -> Iterator[tuple[str, str, str, float]]:
    relation_name, reads = cache(_relation_name), cache(wanted.reads)
    for line, (head, relation, tail, weight) in read_table(path, COLUMNS, 3, _is_assertion, advance):
        try:
            row = _concept(head, "head"), relation_name(relation), _concept(tail, "tail"), _weight(weight)
        except ValueError as error:
            raise BadFile(path, str(error), line) from None
        if OTHER_LANGUAGE.match(head) or OTHER_LANGUAGE.match(tail):
            dropped["not English"] += 1
        elif reads(row[1]):
            yield row
        else:
            dropped["relation filtered out"] += 1


def _is_assertion(cells: list[str]) -> bool:
    # With any other middle cell, the line could as well be a header in words of the user's own.
    return relations.standard_name(cells[1]) is not None


def _concept(text: str, column: str) -> str:
    if not (name := literal(text)):
        raise ValueError(f"the {column} is empty.")
    if len(name) > MAX_LENGTH:
        raise ValueError(f"the {column} is longer than {MAX_LENGTH} characters.")
    return name


def _relation_name(text: str) -> str:
    name = relations.standard_name(text) or re.sub(r"[\s-]+", "_", text.removeprefix("/r/"))
    if not relations.is_valid(name):
        raise ValueError(
            f"{text[:80]!r} cannot be the name of a relation. "
            "Start with a letter, and use up to 64 letters, digits and underscores."
        )
    return name


def _weight(text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"the comma in the weight {text} could mark decimals or thousands. Use a point.")
    try:
        weight = usable_weight(float(text.replace(",", ".") or 1))
    except ValueError:
        raise ValueError(f"the weight {text[:40]!r} is not a plain number, such as 2.5.") from None
    return weight
