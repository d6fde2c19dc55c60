"""The reader for files of records: JSON Lines, a JSON list, Parquet, or a table."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import orjson

from conceptpath.base.errors import BadFile, Place, first_line
from conceptpath.base.files import kind_of, open_bytes, read_lines
from conceptpath.base.progress import Advance
from conceptpath.base.tables import Columns, field_name, is_table, read_table

Record = dict[str, Any]


def holds_records(path: Path) -> bool:
    """For readers that take any other file as prose."""
    return kind_of(path) in (".json", ".jsonl", ".ndjson", ".parquet", ".csv", ".tsv")


def read_records(
    path: Path, columns: Columns | None = None, required: int = 1, unquoted_if: str | None = None
) -> Iterator[tuple[Place, Record]]:
    """Each record after its place, with its keys in lower case. Given `columns`, the file may also be a table."""
    if columns and is_table(path):
        rows = read_table(path, columns, required, unquoted_if=unquoted_if)
        return ((line, {name: cell for name, cell in zip(columns, row, strict=True) if cell}) for line, row in rows)
    read = {".json": _read_list, ".parquet": _read_parquet}.get(kind_of(path), read_jsonl)
    return ((place, _folded(record)) for place, record in read(path))


def named(record: Record, columns: Columns) -> Record:
    """The record's fields under the names of `columns`, as a table's are."""
    fields = plainly_named(record)
    found = {column: first_of(fields, [*map(field_name, (column, *others))]) for column, others in columns.items()}
    return {column: value for column, value in found.items() if value is not None}


def plainly_named(record: Record) -> Record:
    return {field_name(name): value for name, value in record.items()}


def first_of(record: Record, names: Sequence[str]) -> Any:
    """The value of the first of these fields that has one."""
    return next((record[name] for name in names if record.get(name) not in (None, "")), None)


def read_xml(path: Path) -> Element:
    """With the names of its tags and attributes in lower case."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        with open_bytes(path) as stream:
            root: Element | None = ElementTree.parse(stream).getroot()
    except DefusedXmlException:
        raise BadFile(path, "the XML declares entities, which are never expanded. Write their text out.") from None
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise BadFile(path, f"this is not well-formed XML: {error}.") from None
    assert root is not None
    for element in root.iter():
        element.tag, element.attrib = element.tag.casefold(), {key.casefold(): text for key, text in element.items()}
    return root


def read_jsonl(path: Path, advance: Advance | None = None) -> Iterator[tuple[Place, Record]]:
    """Each object as it is written, after its line number."""
    for number, line in enumerate(read_lines(path, advance), 1):
        if line.isspace():
            continue
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            raise BadFile(path, f"expected one JSON object per line: {error.msg}.", number) from None
        if not isinstance(record, dict):
            raise BadFile(path, "expected one JSON object per line.", number)
        yield number, record


def _read_list(path: Path) -> Iterator[tuple[Place, Record]]:
    try:
        records = orjson.loads("".join(read_lines(path)))
    except orjson.JSONDecodeError as error:
        raise BadFile(path, f"expected one JSON list: {error.msg}. Name JSON Lines `.jsonl`.", error.lineno) from None
    for number, record in enumerate(records if isinstance(records, list) else [records], 1):
        if not isinstance(record, dict):
            raise BadFile(path, "expected a JSON object.", f"record {number:,}")
        yield f"record {number:,}" + (f" (id {record['id']})" if "id" in record else ""), record


def _read_parquet(path: Path) -> Iterator[tuple[Place, Record]]:
    from pyarrow import ArrowException, parquet

    try:
        records = parquet.ParquetFile(path).read().to_pylist()
    except (ArrowException, OSError) as error:
        raise BadFile(path, f"cannot be read as Parquet: {first_line(error)}.") from None
    return ((f"row {number:,}", record) for number, record in enumerate(records, 1))


def _folded(value: Any, depth: int = 5) -> Any:
    """No layout has fields deeper than this."""
    if depth and isinstance(value, dict):
        return {key.strip().casefold(): _folded(part, depth - 1) for key, part in value.items()}
    return [_folded(part, depth - 1) for part in value] if depth and isinstance(value, list) else value
