"""The readers for files of records: JSON Lines, a JSON list, or Parquet."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from conceptpath.base.errors import BadFile, first_line
from conceptpath.base.files import kind_of, read_lines
from conceptpath.base.progress import Advance


def read_jsonl(path: Path, advance: Advance | None = None) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object in the file, with its line number."""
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


def read_records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """JSON Lines, or Parquet as the Hugging Face hub stores data sets, whose rows then count as lines."""
    if kind_of(path) != ".parquet":
        return read_jsonl(path)
    from pyarrow import ArrowException, parquet

    try:
        return enumerate(parquet.ParquetFile(path).read().to_pylist(), 1)
    except (ArrowException, OSError) as error:
        raise BadFile(path, f"cannot be read as Parquet: {first_line(error)}.") from None


def read_placed(path: Path) -> Iterator[tuple[int | str, dict[str, Any]]]:
    """The same, or a `.json` file's list of objects. Each comes with its place, for an error to name."""
    if kind_of(path) != ".json":
        yield from read_records(path)
        return
    try:
        records = orjson.loads("".join(read_lines(path)))
    except orjson.JSONDecodeError as error:
        raise BadFile(path, f"expected one JSON list: {error.msg}. Name JSON Lines `.jsonl`.", error.lineno) from None
    for number, record in enumerate(records if isinstance(records, list) else [records], 1):
        if not isinstance(record, dict):
            raise BadFile(path, "expected a JSON object.", f"record {number:,}")
        yield f"record {number:,}" + (f" (id {record['id']})" if "id" in record else ""), record
