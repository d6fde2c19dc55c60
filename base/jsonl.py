"""The reader for JSON Lines."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from conceptpath.base.errors import BadFile
from conceptpath.base.files import read_lines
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
