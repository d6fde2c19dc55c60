"""Writing records as JSON Lines or Parquet, as they are made. The file appears whole or not at all."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import batched
from pathlib import Path
from typing import BinaryIO, cast

import orjson
import pyarrow as pa
from isal import igzip

from conceptpath.base.errors import BadFile
from conceptpath.base.files import kind_of, replacing
from conceptpath.base.records import Record

ROW_GROUP = 1000


@contextmanager
def writing_bytes(path: Path) -> Iterator[BinaryIO]:
    """Zipped if the name ends in `.gz`."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        if _is_zipped(path):
            # With no name or time in the header, the same content gives the same file.
            with igzip.IGzipFile("", "wb", fileobj=file, mtime=0) as zipped:
                yield cast(BinaryIO, zipped)
        else:
            yield file


def write_records(path: Path, records: Iterable[Record], schema: pa.Schema) -> None:
    """The path is checked before the first record is asked for. `schema` is for Parquet."""
    if kind_of(path) in (".jsonl", ".ndjson"):
        with writing_bytes(path) as file:
            for record in records:
                file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
    elif kind_of(path) == ".parquet" and not _is_zipped(path):
        from pyarrow import parquet

        with writing_bytes(path) as file, parquet.ParquetWriter(file, schema, compression="zstd") as writer:
            for some in batched(records, ROW_GROUP):
                writer.write_batch(pa.RecordBatch.from_pylist(some, schema))
    else:
        raise BadFile(path, "expected a name that ends in .jsonl, .jsonl.gz or .parquet.")


def _is_zipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"
