"""The layouts that people keep triples in: tables, records, bracketed lines and N-Triples."""

import ast
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from conceptpath.base.errors import BadFile, Place
from conceptpath.base.files import kind_of, read_lines
from conceptpath.base.progress import Advance
from conceptpath.base.prose import without_list_mark
from conceptpath.base.records import named, read_records
from conceptpath.base.tables import FENCE, SEPARATORS, TITLE_LINES, field_name, read_table
from conceptpath.ingest.names import ATOMIC, is_known_relation

ENDS = ("head", "relation", "tail")
COLUMNS = {
    "head": ("subject", "start", "node1", "head_event"),
    "relation": ("predicate", "rel"),
    "tail": ("object", "end", "node2", "tail_event"),
    "weight": ("weights",),
    "score": (),
    "confidence": ("probability",),
    "label": (),
    "truth": ("true", "is_true", "correct", "is_correct", "valid", "is_valid", "plausible"),
    **{f"{column};label": () for column in ("node1", "relation", "node2")},
    "trusted": (),
}
# In KGTK's own files, `label` is the relation.
KGTK_COLUMNS = COLUMNS | {"relation": ("label",)}
RECORDS = (".json", ".jsonl", ".ndjson", ".parquet")
FENCED = "this is a Markdown fence. Delete it, and the one that matches it."
OTHER_RDF = (".ttl", ".rdf", ".owl", ".n3", ".trig", ".jsonld")
BRACKETED = re.compile(r"(?:\((?![^(]*\).*\))(.*)\)|\[(?![^[]*\].*\]|\s*[\[{])(.*)\]|<([^<>]*)>)[,;.]?")
RDF_TERM = r'(<[^<>]*>|_:\S+?|"(?:[^"\\]|\\.)*"(?:@[\w-]+|\^\^<[^<>]*>)?)'
STATEMENT = re.compile(rf"{RDF_TERM}\s+(<[^<>]*>)\s+{RDF_TERM}(?:\s+<[^<>]*>)?\s*\.?\s*(?:#.*)?")


class Triple(NamedTuple):
    """A row's cells as they are written, in the order of `COLUMNS`."""

    head: str
    relation: str
    tail: str
    weight: str = ""
    score: str = ""
    confidence: str = ""
    label: str = ""
    truth: str = ""
    head_name: str = ""
    relation_name: str = ""
    tail_name: str = ""
    trusted: str = ""


Triples = Iterator[tuple[Place, Triple]]


def read_triples(path: Path, advance: Advance) -> Triples:
    if kind_of(path) == ".parquet":
        return _from_records(path)
    lines = [line.strip()[:10_000] for line in islice(read_lines(path), TITLE_LINES)]
    if kind_of(path) in RECORDS and (fence := next(filter(FENCE.fullmatch, lines), None)):
        raise BadFile(path, FENCED, lines.index(fence) + 1)
    top = [line for line in lines if line and not FENCE.fullmatch(line)]
    if kind_of(path) in OTHER_RDF or any(re.match(r"@prefix\s|PREFIX\s+\w*:|<\?xml", line) for line in top):
        raise BadFile(path, "of RDF, only N-Triples is read. Convert it with rdflib: `rdfpipe -o nt FILE > FILE.nt`.")
    if kind_of(path) in (".nt", ".nq") or any(map(STATEMENT.fullmatch, top[:1])):
        return _from_statements(path, advance)
    bracketed = [cells for line in top if len(cells := _bracketed_cells(line) or ()) >= len(ENDS)]
    if bracketed and len(bracketed) >= sum(len(_cells(line)) >= len(ENDS) for line in top) / 2:
        return _from_lines(path, _order(bracketed) or ENDS, advance)
    return _from_records(path) if kind_of(path) in RECORDS else _from_table(path, top, advance)


def _order(rows: Sequence[Sequence[str]]) -> Sequence[str] | None:
    """The columns of rows with no header. With only relations of the user's own, the first could as well be one."""
    known = [[is_known_relation(cell) for cell in row[: len(ENDS)]] for row in rows if len(row) >= len(ENDS)]
    counts = [sum(column) for column in zip(*known, strict=True)]
    for place, order in ((0, ("relation", "head", "tail")), (2, ("head", "tail", "relation"))):
        if known and known[0][place] and counts[place] > max(counts[1], len(known) / 2):
            return order
    return ENDS if known and known[0][1] else None


def _from_table(path: Path, top: list[str], advance: Advance) -> Triples:
    for separator in SEPARATORS:
        rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in top]
        if rows and len(rows[0]) >= len(ENDS) and (order := _order(rows)):
            # ATOMIC's tails hold stray quotation marks.
            return _from_headerless(path, order, separator == "\t" and rows[0][1] in ATOMIC, advance)
        if rows and all(len(row) == 2 for row in rows) and any(is_known_relation(cell.strip("()")) for cell in rows[0]):
            raise BadFile(path, "a column is missing: each row needs a head, a relation and a tail.")
    kgtk = any({"node1", "label"} <= set(names := line.split("\t")) and "relation" not in names for line in top)
    rows_read = read_table(path, KGTK_COLUMNS if kgtk else COLUMNS, 3, advance=advance, unquoted_if="node1;label")
    return ((line, Triple(*cells)) for line, cells in rows_read)


def _from_headerless(path: Path, order: Sequence[str], unquoted: bool, advance: Advance) -> Triples:
    head, relation, tail = map(order.index, ENDS)
    columns = {name: COLUMNS[name] for name in (*order, "weight")}
    rows = read_table(
        path, columns, 3, lambda row: is_known_relation(row[relation]), advance, "head" if unquoted else None
    )
    for line, cells in rows:
        yield line, Triple(cells[head], cells[relation], cells[tail], cells[3])


def _from_records(path: Path) -> Triples:
    for place, record in read_records(path):
        fields = named(record, KGTK_COLUMNS if "node1" in record and "relation" not in record else COLUMNS)
        for name in ENDS:
            if name not in fields and name not in record:
                raise BadFile(path, f"the record has no {name}. Give each a head, a relation and a tail.", place)
            if isinstance(fields.get(name), dict | list):
                raise BadFile(path, f"the {name} is not one text. Give a record for each fact.", place)
        yield place, Triple(*(str(fields.get(name, "")).strip() for name in COLUMNS))


def _from_lines(path: Path, order: Iterable[str], advance: Advance) -> Triples:
    """Such as `(otter, IsA, mammal)`, perhaps in a list or under a title."""
    known = {field_name(name): column for column, others in COLUMNS.items() for name in (column, *others)}
    columns, begun = [*order, "weight"], False
    for number, line in enumerate(map(str.strip, read_lines(path, advance)), 1):
        cells = _bracketed_cells(line) or _cells(without_list_mark(line))
        if set(ENDS) <= set(names := [known.get(field_name(cell), "") for cell in cells]):
            columns = names
        elif len(ENDS) <= len(cells) <= len(columns) and (begun or not line.endswith(":")):
            begun, given = True, dict(zip(columns, cells, strict=False))
            yield number, Triple(*(given.get(name, "") for name in COLUMNS))
        elif line.strip("[],; \t") and not FENCE.fullmatch(line) and (begun or _bracketed_cells(line)):
            raise BadFile(path, f"expected (head, relation, tail), found {len(cells)} parts.", number)


def _bracketed_cells(line: str) -> list[str] | None:
    if not (inside := BRACKETED.fullmatch(without_list_mark(line).strip())):
        return None
    text = inside[inside.lastindex or 0].strip()
    if text[:1] in ("'", '"'):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return [str(cell).strip() for cell in ast.literal_eval(f"[{text}]")]
    return _cells(text)


def _cells(text: str) -> list[str]:
    separator = next((separator for separator in "\t|;" if text.count(separator) > 1), ",")
    cells = next(csv.reader([text[:100_000].rstrip(separator)], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _from_statements(path: Path, advance: Advance) -> Triples:
    for number, line in enumerate(map(str.strip, read_lines(path, advance)), 1):
        if not line or line.startswith("#") or FENCE.fullmatch(line):
            continue
        if not (statement := STATEMENT.fullmatch(line)):
            raise BadFile(path, "expected N-Triples, as in `<subject> <predicate> <object> .`", number)
        yield number, Triple(*map(_rdf_term, statement.groups()))


def _rdf_term(term: str) -> str:
    """A literal in another language becomes a URI of that language, and is dropped as those are."""
    term = re.sub(r"\\(?:U([0-9a-fA-F]{8})|u([0-9a-fA-F]{4})|(.))", _unescaped, term)
    if not term.startswith('"'):
        return term[1:-1] if term.startswith("<") else term
    text, _, suffix = term[1:].rpartition('"')
    language = suffix[1:].partition("-")[0].lower() if suffix.startswith("@") else "en"
    return text if language == "en" else f"/c/{language}/{text}"


def _unescaped(escape: re.Match[str]) -> str:
    if letter := escape[3]:
        return " " if letter in "tnrbf" else letter
    code = int(escape[1] or escape[2], 16)
    return chr(code) if code < 0xD800 or 0xDFFF < code <= 0x10FFFF else "\ufffd"
