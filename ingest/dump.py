"""The reader for ConceptNet's assertions dump: five tab-separated columns, no header, no quoting."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import orjson
import pyarrow as pa
from pyarrow import compute, csv

from conceptpath.base.errors import BadFile, first_line
from conceptpath.base.files import kind_of, open_bytes, read_lines
from conceptpath.base.progress import Advance
from conceptpath.base.tables import TITLE_LINES
from conceptpath.graph import relations
from conceptpath.graph.attachments import DETAILS, FACTS
from conceptpath.ingest.rows import RelationFilter, usable_weight

COLUMNS = ["assertion", "relation", "start", "end", "details"]
ENGLISH = "/c/en/"
BLOCK = 1 << 21
# The term is the segment after the language: /c/en/test/n/wp/assessment is `test`.
TERM = r"^/c/en/(?P<term>[^/]+)(?P<sense>.*)"
ROWS = pa.schema([*FACTS, *DETAILS])


def is_dump(path: Path) -> bool:
    """Under a header, only an assertion's URI tells the dump from a user's own five columns."""
    if kind_of(path) == ".parquet":
        return False
    first = next((line for line in read_lines(path) if line.strip()), "")
    five_columns = first.partition("\t")[2].startswith("/r/") and first.count("\t") == 4
    return five_columns or _first_row(path)[1].startswith("/a/")


def _first_row(path: Path) -> tuple[int, str]:
    """The first line with a URI in it, after how many come before: people add titles and headers."""
    lines = enumerate(islice(read_lines(path), TITLE_LINES))
    return next(((skipped, line) for skipped, line in lines if re.search(r"(?:^|\t)/[acr]/", line)), (0, ""))


def read_dump(path: Path, wanted: RelationFilter, dropped: Counter[str], advance: Advance) -> Iterator[pa.Table]:
    """The English assertions of the wanted relations, a block at a time."""
    skipped, _ = _first_row(path)
    options = {
        "read_options": csv.ReadOptions(column_names=COLUMNS, skip_rows=skipped, block_size=BLOCK, use_threads=False),
        "parse_options": csv.ParseOptions(
            delimiter="\t", quote_char=False, invalid_row_handler=lambda row: "error" if row.text.strip() else "skip"
        ),
        "convert_options": csv.ConvertOptions(
            column_types=dict.fromkeys(COLUMNS, pa.binary()), include_columns=COLUMNS[1:]
        ),
    }
    try:
        with open_bytes(path, advance) as stream:
            for block in csv.open_csv(stream, **options):
                if len(rows := _english_rows(block, wanted, dropped)):
                    yield rows
    except (ValueError, KeyError, TypeError) as error:
        raise _first_bad_line(path, skipped) or BadFile(path, f"{first_line(error)}.") from None


def _english_rows(block: pa.RecordBatch, wanted: RelationFilter, dropped: Counter[str]) -> pa.Table:
    if not compute.all(compute.starts_with(block["relation"], "/r/"), min_count=0).as_py():
        raise ValueError("a relation does not start with /r/")
    english = block.filter(compute.and_(*(compute.starts_with(block[end], ENGLISH) for end in ("start", "end"))))
    dropped["not English"] += len(block) - len(english)
    if not len(english):
        return ROWS.empty_table()

    encoded = english["relation"].dictionary_encode()
    names = [uri.decode()[3:].rstrip("/") for uri in encoded.dictionary.to_pylist()]
    if not all(map(relations.is_valid, names)):
        raise ValueError("a relation has an invalid name")
    keep = pa.array([wanted.reads(name, in_dump=True) for name in names]).take(encoded.indices)
    kept = english.filter(keep)
    dropped["relation filtered out"] += len(english) - len(kept)

    if not len(kept):
        return ROWS.empty_table()

    uris = (compute.ascii_rtrim(kept[end].cast(pa.string()), "/") for end in ("start", "end"))
    head, tail = (compute.extract_regex(uri, TERM) for uri in uris)
    if head.null_count or tail.null_count:
        raise ValueError("a concept has no term")
    relation = pa.array(names).take(encoded.indices.filter(keep))
    senses = (end.field("sense").dictionary_encode() for end in (head, tail))
    weight, *details = _details(kept["details"])
    return pa.table([head.field("term"), relation, tail.field("term"), weight, *senses, *details], schema=ROWS)


def _details(column: pa.Array) -> list[pa.Array]:
    """Most rows repeat another's JSON, so each text is parsed once."""
    encoded = column.dictionary_encode()
    weights, provenances, *surfaces = zip(*map(_parsed, encoded.dictionary.to_pylist()), strict=True)
    columns = [pa.array(weights, pa.float64()), pa.array(provenances, pa.string()).dictionary_encode()]
    columns += (pa.array(texts, pa.string()) for texts in surfaces)
    return [each.take(encoded.indices) for each in columns]


def _parsed(details: str | bytes) -> tuple[float, str, str | None, str | None, str | None]:
    fields = orjson.loads(details)
    weight, get = usable_weight(float(fields["weight"])), fields.get
    provenance = orjson.dumps((get("dataset"), get("license"), get("sources"))).decode()
    return weight, provenance, get("surfaceStart"), get("surfaceEnd"), get("surfaceText")


def _first_bad_line(path: Path, skipped: int) -> BadFile | None:
    """Blocks do not know their line numbers, so a file that failed is read again, line by line."""
    for number, line in islice(enumerate(read_lines(path), 1), skipped, None):
        cells = line.rstrip("\r\n").split("\t")
        if line.isspace() and len(cells) != len(COLUMNS):
            continue
        if len(cells) != len(COLUMNS):
            return BadFile(path, f"expected 5 tab-separated columns, found {len(cells)}.", number)
        _, relation, start, end, details = cells
        english = start.startswith(ENGLISH) and end.startswith(ENGLISH)
        if not relation.startswith("/r/") or (english and not relations.is_valid(relation[3:].rstrip("/"))):
            return BadFile(path, f"expected a relation such as /r/IsA, found {relation[:80]!r}.", number)
        if not english:
            continue
        if not (start.split("/")[3] and end.split("/")[3]):
            return BadFile(path, f"a concept has no term after {ENGLISH}.", number)
        try:
            _parsed(details)
        except (ValueError, KeyError, TypeError):
            return BadFile(path, 'the last column is not JSON with a number under "weight".', number)
    return None
