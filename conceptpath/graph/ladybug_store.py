"""The embedded store: a folder per graph, and one small file that names the live one.

A folder holds Parquet copies of the tables and a LadybugDB file built from them. LadybugDB opens a
damaged file without complaint, so the file's name carries its checksum. When no file matches, or
LadybugDB's storage format has changed, it is built again from the copies.

A folder that has been live also holds its record, so that it can be returned to.
"""

import glob
import re
import shutil
import time
import uuid
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

import numpy as np
import orjson
import pyarrow as pa
from filelock import FileLock

from conceptpath.base.errors import RecordDamaged, StoreDamaged, StoreUnavailable, first_line
from conceptpath.base.files import checksum, replacing, sync
from conceptpath.base.progress import progress
from conceptpath.cypher import query, statements
from conceptpath.graph.record import GraphRecord, lost_record, parse_record
from conceptpath.graph.recovery import recover_record
from conceptpath.graph.store import Contents

try:
    import ladybug

    STORAGE = ladybug.Database.get_storage_version()
except (ImportError, OSError, RuntimeError) as error:
    raise StoreUnavailable(
        f"LadybugDB did not load ({first_line(error)}). It needs the system's OpenSSL 3, and macOS 15 or "
        "later on a Mac. Install that, or set CONCEPTPATH_NEO4J_URI to use Neo4j."
    ) from error

ENGINE = "ladybug"
RECORD = "record.json"
TABLES = ("Concept", "Assertion", "Step", "Gloss")
# The defaults are 80% of the machine's memory and 8 TB of address space.
BUFFER_POOL = 256 << 20
MAX_SIZE = 1 << 36
# COPY builds each table's key index in the pool, and fails if it does not fit.
POOL_PER_ROW = 100
FEW_ROWS = 2048


def _database(path: Path, record: GraphRecord, read_only: bool) -> ladybug.Database:
    rows = record.concepts + record.assertions + (record.glossary.glosses if record.glossary else 0)
    pool = max(BUFFER_POOL, POOL_PER_ROW * rows)
    return ladybug.Database(path, read_only=read_only, buffer_pool_size=pool, max_db_size=MAX_SIZE)


def _run(database: ladybug.Database, text: str, parameters: dict[str, Any]) -> pa.Table:
    # A connection per query: they are cheap, and threads never share one.
    with ladybug.Connection(database) as connection:
        return _rows(connection, text, parameters)


def _rows(connection: ladybug.Connection, text: str, parameters: dict[str, Any]) -> pa.Table:
    with cast(ladybug.QueryResult, connection.execute(text, parameters)) as result:
        # By default it makes room for millions of values, which takes milliseconds however few there are.
        return result.get_as_arrow(FEW_ROWS if result.get_num_tuples() <= FEW_ROWS else None)


def _close(connections: list[ladybug.Connection], database: ladybug.Database) -> None:
    for connection in connections:
        connection.close()
    database.close()


class LadybugReader:
    def __init__(self, file: Path, record: GraphRecord) -> None:
        self._graph, self._folder = record.name, file.parent
        self._database = _database(file, record, read_only=True)
        self._idle: list[ladybug.Connection] = []
        weakref.finalize(self, _close, self._idle, self._database)

    def run(self, name: str, statement: int = 0, /, **parameters: Any) -> pa.Table:
        text = query(name, ENGINE, statement)
        if "$graph" in text:
            parameters["graph"] = self._graph
        try:
            return self._repeat(text, parameters) if name == "glosses" else _run(self._database, text, parameters)
        except RuntimeError as error:
            raise StoreUnavailable(f"The embedded store failed: {first_line(error)}.") from error

    def attachment(self, name: str) -> bytes:
        return _intact_copy(self._folder, name, ".arrow").read_bytes()

    def _repeat(self, text: str, parameters: dict[str, Any]) -> pa.Table:
        """On a connection that has planned the query before. Planning takes many times as long as a few keys do."""
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = ladybug.Connection(self._database)
        rows = _rows(connection, text, parameters)
        self._idle.append(connection)
        return rows


class LadybugStore:
    engine = ENGINE

    def __init__(self, folder: Path) -> None:
        self.place = str(folder)
        self._folder = folder
        self._pointer = folder / "live.json"

    def live(self) -> GraphRecord | None:
        with self._explained():
            # Looked for again, since a first load may switch between the two looks.
            if not self._pointer.exists() and self._once_live() and not self._pointer.exists():
                raise lost_record(self._pointer, "missing")
            return parse_record(self._pointer.read_bytes(), self._pointer) if self._pointer.exists() else None

    def reader(self, record: GraphRecord) -> LadybugReader:
        folder = self._folder / record.name
        with self._explained():
            if not (file := _intact_database(folder)):
                with self._lock():
                    file = _intact_database(folder) or _build_database(folder, record)
            return LadybugReader(file, record)

    @contextmanager
    def loading(self) -> Iterator[None]:
        with self._explained(), progress("Waiting for other loads"):
            (lock := self._lock("loading")).acquire()
        try:
            yield
        finally:
            lock.release()

    def replace(self, record: GraphRecord, contents: Contents, follows: GraphRecord | None) -> None:
        with self._explained(), self._lock(), progress("Writing the graph"):
            earlier = [self._folder / follows.name] if follows else []
            earlier += self._once_live()
            self._delete_all_but(earlier)
            folder = self._folder / record.name
            folder.mkdir()
            try:
                if contents.glosses is None and record.glossary:
                    shutil.copyfile(_intact_copy(earlier[0], "Gloss"), folder / "Gloss.parquet")
                _write_copies(folder, record, contents)
                _build_database(folder, record)
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
            self._switch(record, follows)
            # The outgoing graph stays, to return to and for services that have yet to switch.
            self._delete_all_but([folder, *(earlier[:1] if follows else earlier)])

    def previous(self) -> GraphRecord | None:
        live = self._readable_live()
        with self._explained():
            for folder in self._once_live():
                if not live or folder.name != live.name:
                    with suppress(StoreDamaged):
                        return _record_in(folder)
        return None

    def restore(self, record: GraphRecord) -> None:
        with self._explained():
            self._switch(record, self._readable_live())

    def close(self) -> None:
        """Readers close their own files."""

    def _readable_live(self) -> GraphRecord | None:
        with suppress(RecordDamaged):
            return self.live()
        return None

    def _switch(self, record: GraphRecord, outgoing: GraphRecord | None) -> None:
        def note(record: GraphRecord, moment: int) -> None:
            with replacing(self._folder / record.name / RECORD) as scratch:
                scratch.write_bytes(orjson.dumps(record.model_dump() | {"last_live": moment}))

        now = time.time_ns()
        if outgoing and (self._folder / outgoing.name).is_dir():
            note(outgoing, now)
        with replacing(self._pointer) as scratch:
            scratch.write_text(record.model_dump_json(indent=2), "utf-8")
        # The switch has been made, and the next one writes this note again.
        with suppress(OSError):
            note(record, now + 1)

    def _once_live(self) -> list[Path]:
        """The folders of the graphs that have been live, the latest first."""
        moments = {folder: _last_live(folder) for folder in self._folder.glob("graph-*")}
        return sorted((folder for folder in moments if moments[folder]), key=moments.__getitem__, reverse=True)

    def _delete_all_but(self, kept: list[Path]) -> None:
        for stale in set(self._folder.glob("graph-*")) - set(kept):
            shutil.rmtree(stale, ignore_errors=True)

    def _lock(self, name: str = "lock") -> FileLock:
        self._folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self._folder / name)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError) as error:
            raise StoreUnavailable(f"{self.place}: {first_line(error)}.") from error


def _last_live(folder: Path) -> int:
    """When, in nanoseconds, or 0 for a load that never switched."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return int(orjson.loads((folder / RECORD).read_bytes())["last_live"])
    # Format 1 has neither a record nor attachments in its folders.
    with suppress(OSError):
        if (folder / RECORD).exists() or not any(folder.glob("*.arrow")):
            return (folder / "checksums.json").stat().st_mtime_ns
    return 0


def _record_in(folder: Path) -> GraphRecord:
    from pyarrow import parquet

    def read(table: str) -> pa.Table:
        return parquet.ParquetFile(_intact_copy(folder, table)).read()

    with suppress(FileNotFoundError, RecordDamaged):
        return parse_record((folder / RECORD).read_bytes(), folder / RECORD)
    edges = read("Assertion").rename_columns({"to": "tail"})
    edges = edges.set_column(2, "relation", edges["relation"].cast(pa.string()))
    glosses = read("Gloss") if (folder / "Gloss.parquet").exists() else None
    return recover_record(folder.name, read("Concept"), edges, glosses)


def _write_copies(folder: Path, record: GraphRecord, contents: Contents) -> None:
    from pyarrow import parquet

    def constant(table: pa.Table, column: str, value: str) -> pa.Table:
        values = pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int8()), len(table)), [value])
        return table.append_column(column, values)

    tables, glosses, attachments = contents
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
    for name, content in attachments.items():
        (folder / f"{name}.arrow").write_bytes(content)
    files = list(folder.iterdir())
    for file in files:
        sync(file)
    with replacing(folder / "checksums.json") as scratch:
        scratch.write_bytes(orjson.dumps({file.stem: checksum(file) for file in files}))


def _intact_copy(folder: Path, table: str, suffix: str = ".parquet") -> Path:
    file = folder / f"{table}{suffix}"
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
