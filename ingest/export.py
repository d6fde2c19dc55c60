"""The stored graph as the table that `edge_table` reads."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import compute

from conceptpath.base.errors import BadFile
from conceptpath.base.files import kind_of
from conceptpath.base.progress import Advance
from conceptpath.base.writing import writing_bytes
from conceptpath.graph.graph import Graph
from conceptpath.graph.tables import strings
from conceptpath.ingest.rows import ALIAS, FORM_OF
from conceptpath.ingest.stored_rows import stored_rows

SEPARATORS = {".csv": ",", ".tsv": "\t"}
BLOCK = 1 << 16
# A spreadsheet would run the first four, and the reader could take the last for a URI.
SIGNS = ("=", "+", "-", "@", "/")

Row = tuple[str, str, str, float, int]


def export_graph(graph: Graph, path: Path, advance: Advance) -> int:
    """Gives the number of FormOf rows that follow the assertions, and serve lookup alone."""
    if not (separator := SEPARATORS.get(kind_of(path))):
        raise BadFile(path, "expected a name that ends in .csv or .tsv, and perhaps then in .gz.")
    forms = [] if FORM_OF in graph.relations else _forms(graph)
    with writing_bytes(path) as file, io.TextIOWrapper(file, "utf-8", newline="") as text:
        table = csv.writer(text, delimiter=separator, lineterminator="\n")
        table.writerow(["head", "relation", "tail", "weight", "trusted"])
        table.writerows(_assertions(graph, advance))
        table.writerows(forms)
    return len(forms)


def _assertions(graph: Graph, advance: Advance) -> Iterator[Row]:
    names, relations = list(map(_cell, strings(graph.lookup.names))), graph.relations
    head, label, tail = graph.index.edges()
    forwards = np.flatnonzero(graph.index.are_forwards(relations))
    for start in range(0, len(forwards), BLOCK):
        block = forwards[start : start + BLOCK]
        columns = (column[block].tolist() for column in (head, label, tail, graph.index.weights))
        for h, r, t, weight in zip(*columns, strict=True):
            yield names[h], relations[r // 2], names[t], weight, int(graph.trust.covers(h, r, t))
        advance(len(block))


def _forms(graph: Graph) -> list[Row]:
    rows = stored_rows(graph.reader, graph.record, without=())
    rows = rows.filter(compute.is_in(rows["relation"], pa.array([FORM_OF, ALIAS])))
    pairs = sorted(set(zip(strings(rows["head"]), strings(rows["tail"]), strict=True)))
    return [(_cell(form), FORM_OF, _cell(base), 1.0, 0) for form, base in pairs]


def _cell(name: str) -> str:
    """An underscore keeps a cell plain text. Unlike the usual apostrophe, it reads back as a space, and is dropped."""
    return f"_{name}" if name.startswith(SIGNS) else name
