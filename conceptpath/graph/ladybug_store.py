"""The embedded store: a folder per graph, and one small file that names the live one.

A folder holds Parquet copies of the tables and a LadybugDB file built from them. LadybugDB opens a
damaged file without complaint, so the file's name carries its checksum. When no file matches, or
LadybugDB's storage format has changed, it is built again from the copies.
"""

import glob
import re
import shutil
import uuid
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import numpy as np
import orjson
import pyarrow as pa
from filelock import FileLock

from conceptpath.base.errors import StoreDamaged, StoreUnavailable, first_line
from conceptpath.base.files import checksum, replacing, sync
from conceptpath.base.progress import progress
from conceptpath.cypher import query, statements
from conceptpath.graph.record import GraphRecord, parse_record
from conceptpath.graph.tables import GraphTables

try:
    import ladybug

    STORAGE = ladybug.Database.get_storage_version()
except (ImportError, OSError, RuntimeError) as error:
    raise StoreUnavailable(
        f"LadybugDB did not load ({first_line(error)}). It needs the system's OpenSSL 3, and macOS 15 or "
        "later on a Mac. Install that, or set CONCEPTPATH_NEO4J_URI to use Neo4j."
    ) from error

ENGINE = "ladybug"
TABLES = ("Concept", "Assertion", "Step", "Gloss")
# The defaults are 80% of the machine's memory and 8 TB of address space.
BUFFER_POOL = 256 << 20
MAX_SIZE = 1 << 36
# COPY builds each table's key index in the pool, and fails if it does not fit.
POOL_PER_ROW = 100


def _database(path: Path, record: GraphRecord, read_only: bool) -> ladybug.Database:
    rows = record.concepts + record.assertions + (record.glossary.glosses if record.glossary else 0)
    pool = max(BUFFER_POOL, POOL_PER_ROW * rows)
    return ladybug.Database(path, read_only=read_only, buffer_pool_size=pool, max_db_size=MAX_SIZE)


def _run(database: ladybug.Database, text: str, parameters: dict[str, Any]) -> pa.Table:
    # A connection per query: they are cheap, and threads never share one.
    with (
        ladybug.Connection(database) as connection,
        cast(ladybug.QueryResult, connection.execute(text, parameters)) as result,
    ):
        return result.get_as_arrow()


class LadybugReader:
    def __init__(self, file: Path, record: GraphRecord) -> None:
        self._graph = record.name
        self._database = _database(file, record, read_only=True)
        weakref.finalize(self, self._database.close)

    def run(self, name: str, statement: int = 0, /, **parameters: Any) -> pa.Table:
        text = query(name, ENGINE, statement)
        if "$graph" in text:
            parameters["graph"] = self._graph
        try:
            return _run(self._database, text, parameters)
        except RuntimeError as error:
            raise StoreUnavailable(f"The embedded store failed: {first_line(error)}.") from error


class LadybugStore:
    engine = ENGINE

    def __init__(self, folder: Path) -> None:
        self.place = str(folder)
        self._folder = folder
        self._pointer = folder / "live.json"

    def live(self) -> GraphRecord | None:
        with self._explained():
            return parse_record(self._pointer.read_bytes(), self._pointer) if self._pointer.exists() else None

    def reader(self, record: GraphRecord) -> LadybugReader:
        folder = self._folder / record.name
        with self._explained():
            if not (file := _intact_database(folder)):
                with self._lock():
                    file = _intact_database(folder) or _build_database(folder, record)
            return LadybugReader(file, record)

    def replace(self, record: GraphRecord, tables: GraphTables, glosses: pa.Table | None) -> GraphRecord:
        with self._explained(), self._lock(), progress("Writing the graph"):
            old = self.live()
            # The outgoing graph stays until the next load, for services that have yet to switch.
            for stale in self._folder.glob("graph-*"):
                if not old or stale.name != old.name:
                    shutil.rmtree(stale, ignore_errors=True)
            folder = self._folder / record.name
            folder.mkdir()
            try:
                if glosses is None and old and old.glossary:
                    record = record.model_copy(update={"glossary": old.glossary})
                    shutil.copyfile(_intact_copy(self._folder / old.name, "Gloss"), folder / "Gloss.parquet")
                _write_copies(folder, record, tables, glosses)
                _build_database(folder, record)
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
            with replacing(self._pointer) as scratch:
                scratch.write_text(record.model_dump_json(indent=2), "utf-8")
        return record

    def close(self) -> None:
        """Readers close their own files."""

    def _lock(self) -> FileLock:
        self._folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self._folder / "lock")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError) as error:
            raise StoreUnavailable(f"{self.place}: {first_line(error)}.") from error


def _write_copies(folder: Path, record: GraphRecord, tables: GraphTables, glosses: pa.Table | None) -> None:
    from pyarrow import parquet

    def constant(table: pa.Table, column: str, value: str) -> pa.Table:
        values = pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int8()), len(table)), [value])
        return table.append_column(column, values)

    edges = tables.assertions
    relation = pa.DictionaryArray.from_arrays(edges.relation, tables.relations)
    head, tail = pa.array(edges.head, pa.int64()), pa.array(edges.tail, pa.int64())
    runs = tables.concepts["runs"].combine_chunks()
    first, last = (runs.values.to_numpy()[at] for at in (runs.offsets.to_numpy()[:-1], runs.offsets.to_numpy()[1:] - 1))
    concepts = tables.concepts.append_column("first", [first]).append_column("steps", [last - first])
    copies = {
        "Concept": constant(concepts, "graph", record.name),
        "Assertion": pa.table({"from": head, "to": tail, "relation": relation, "weight": edges.weight, "head": head}),
        "Step": pa.table({"id": np.arange(len(tables.steps)), "step": tables.steps}),
    }
    if glosses is not None and record.glossary:
        copies["Gloss"] = constant(glosses, "glossary", record.glossary.name)
    for name, table in copies.items():
        parquet.write_table(table, folder / f"{name}.parquet", row_group_size=1 << 16)
    files = list(folder.glob("*.parquet"))
    for file in files:
        sync(file)
    with replacing(folder / "checksums.json") as scratch:
        scratch.write_bytes(orjson.dumps({file.stem: checksum(file) for file in files}))


def _intact_copy(folder: Path, table: str) -> Path:
    file = folder / f"{table}.parquet"
    try:
        if checksum(file) == orjson.loads((folder / "checksums.json").read_bytes())[table]:
            return file
    except (FileNotFoundError, ValueError, KeyError):
        pass
    remedy = " with --wiktionary" if table == "Gloss" else ""
    raise StoreDamaged(f"{file}: the stored graph is damaged. Run `conceptpath ingest` again{remedy}.")


def _intact_database(folder: Path) -> Path | None:
    files = folder.glob(f"storage{STORAGE}-*.lbug")
    return next((file for file in files if file.stem.endswith(checksum(file))), None)


def _build_database(folder: Path, record: GraphRecord) -> Path:
    copies = {table: _intact_copy(folder, table) for table in TABLES if table != "Gloss" or record.glossary}
    for leftover in folder.glob("*.lbug*"):
        leftover.unlink()
    pa.default_memory_pool().release_unused()
    scratch = folder / f"{uuid.uuid4().hex}.lbug"
    with _database(scratch, record, read_only=False) as database:
        for statement in statements("schema", ENGINE):
            _run(database, statement, {})
        for table, file in copies.items():
            # COPY takes its file as a literal, and as a pattern.
            escaped = re.sub(r"['\\]", r"\\\g<0>", glob.escape(file.as_posix()))
            _run(database, f"COPY {table} FROM '{escaped}'", {})
    with _database(scratch, record, read_only=True) as database:
        stored = _run(database, query("counts", ENGINE), {"graph": record.name})["assertions"][0].as_py()
    if stored != record.assertions:
        raise StoreDamaged(f"{folder}: {stored:,} of {record.assertions:,} assertions were stored.")
    sync(scratch)
    return scratch.replace(folder / f"storage{STORAGE}-{checksum(scratch)}.lbug")
