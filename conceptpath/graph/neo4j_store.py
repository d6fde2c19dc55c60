"""The Neo4j store: graphs side by side in one database, and one node that names the live one."""

import logging
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import neo4j
import numpy as np
import pyarrow as pa
import xxhash
from neo4j.exceptions import AuthError, DriverError, IncompleteCommit, Neo4jError
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_fixed

from conceptpath.base.errors import (
    GraphReplaced,
    InvalidRequest,
    RecordDamaged,
    StoreDamaged,
    StoreUnavailable,
    SwitchUnconfirmed,
    first_line,
)
from conceptpath.base.progress import Advance, progress
from conceptpath.cypher import query, statements
from conceptpath.graph.record import GraphRecord, glossary_name, parse_record
from conceptpath.graph.recovery import recover_record
from conceptpath.graph.relations import is_valid
from conceptpath.graph.store import Contents

# The driver logs what it is about to raise, which would put a second line on the terminal.
logging.getLogger("neo4j").addHandler(logging.NullHandler())

ENGINE = "neo4j"
# An older server takes two loads, and then fails on the Cypher that deletes a graph.
OLDEST = (5, 23)
BATCH = 10_000
# Bytes of an attachment per node.
PIECE = 1 << 20
# Steps per node, as cypher/neo4j/step.cypher expects them.
PAGE = 16
# Neo4j sets no limit of its own. Queries that read or write a whole graph get the long one.
REQUEST_SECONDS = 30
BULK_SECONDS = 1800
BULK_READS = frozenset({"concepts", "adjacency", "counts", "assertions_of", "attachment", "all_glosses"})


class Neo4jReader:
    def __init__(self, store: "Neo4jStore", graph: str) -> None:
        self._store = store
        self._graph = graph

    def run(self, name: str, statement: int = 0, /, **parameters: Any) -> pa.Table:
        def work(transaction: neo4j.Transaction) -> pa.Table:
            rows = _table(transaction, name, statement, graph=self._graph, **parameters)
            # Asked afterwards: if the graph is still kept, none of these rows had been deleted.
            if not len(_table(transaction, "kept", graph=self._graph)):
                raise GraphReplaced(f"{self._store.place}: the graph was replaced while it was being read. Try again.")
            return rows

        return self._store.read(work, BULK_SECONDS if name in BULK_READS else REQUEST_SECONDS)

    def attachment(self, name: str) -> bytes:
        pieces = self.run("attachment", attachment=name)
        content = b"".join(pieces["content"].to_pylist())
        if set(pieces["checksum"].to_pylist()) != {xxhash.xxh3_64_hexdigest(content)}:
            raise StoreDamaged(f"{self._store.place}: the stored graph is damaged. Run `conceptpath ingest` again.")
        return content


class Neo4jStore:
    engine = ENGINE

    def __init__(self, uri: str, auth: tuple[str, str] | None) -> None:
        scheme, _, address = uri.rpartition("://")
        self.place = f"Neo4j at {scheme}://{address.rpartition('@')[2]}"
        self._loader: int | None = None
        if not scheme.startswith(("neo4j", "bolt")):
            raise StoreUnavailable(
                f"{self.place} cannot be reached: CONCEPTPATH_NEO4J_URI has to start with neo4j:// or bolt://, "
                "or one of their secure forms."
            )
        with self._explained():
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=auth,
                connection_timeout=5,
                connection_acquisition_timeout=10,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )

    def live(self) -> GraphRecord | None:
        rows = self.read(lambda transaction: _table(transaction, "live"), REQUEST_SECONDS)
        return parse_record(rows["record"][0].as_py(), self.place) if len(rows) else None

    def reader(self, record: GraphRecord) -> Neo4jReader:
        return Neo4jReader(self, record.name)

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Should the lock be lost with its connection, the claim in `replace` still keeps two loads apart."""
        with ExitStack() as held:
            if self._loader != threading.get_ident():
                self._check_version()
                self._write(query("lock", ENGINE))
                with self._explained(), progress("Waiting for other loads"):
                    held.callback(_abandon, session := self._session())
                    session.begin_transaction(timeout=0).run(query("lock", ENGINE, 1)).consume()
                self._loader = threading.get_ident()
                held.callback(setattr, self, "_loader", None)
            yield

    def replace(self, record: GraphRecord, contents: Contents, follows: GraphRecord | None) -> None:
        overtaken = StoreDamaged(f"{self.place}: another load took over from this one. Run the command again.")
        self._run_each("schema")
        own_parts = [record.name, *([glossary_name(record.name)] if contents.glosses is not None else ())]
        [claim] = self._write(query("claim", ENGINE), graph=record.name, parts=own_parts)
        live = self._readable(claim["record"])
        if (live and live.name) != (follows and follows.name):
            raise overtaken
        if claim["abandoned"] not in (None, record.name):
            self._delete({claim["abandoned"], glossary_name(claim["abandoned"])})

        rows = record.concepts + record.assertions + len(contents.tables.steps) // PAGE + len(contents.glosses or ())
        with progress("Writing to Neo4j", rows) as advance:
            self._create(record, contents, advance)
        stored = self.read(lambda transaction: _table(transaction, "counts", graph=record.name), BULK_SECONDS)
        if stored["assertions"][0].as_py() != record.assertions or not self._switch("switch", record):
            self._delete(set(own_parts))
            raise overtaken
        # The outgoing graph stays, to return to and for services that have yet to switch.
        if follows:
            kept = {part.name for graph in (record, follows) for part in (graph, graph.glossary) if part}
            # The switch has been made, and the next load deletes whatever is left.
            with suppress(StoreUnavailable):
                self._delete(set(claim["parts"]) - kept)

    def previous(self) -> GraphRecord | None:
        if not (rows := self.read(lambda transaction: _table(transaction, "previous"), REQUEST_SECONDS).to_pylist()):
            return None
        name, parts = rows[0]["graph"], rows[0]["parts"]
        if (record := self._readable(rows[0]["record"])) and record.name == name:
            return record
        reader = Neo4jReader(self, name)
        glossaries = (reader.run("all_glosses", glossary=part) for part in reversed(parts))
        return recover_record(
            name, reader.run("concepts"), reader.run("adjacency"), next(filter(len, glossaries), None)
        )

    def restore(self, record: GraphRecord) -> None:
        if not self._switch("undo", record):
            raise StoreDamaged(f"{self.place}: another load ended meanwhile. Run the command again.")

    def close(self) -> None:
        self._driver.close()

    def read(self, work: Callable[[neo4j.Transaction], pa.Table], seconds: int) -> pa.Table:
        """With two quick retries. The driver's own start after a second and go on for 30, as suits only a load."""

        @retry(retry=retry_if_exception(_passes), stop=stop_after_attempt(3), wait=wait_fixed(0.1), reraise=True)
        def attempt() -> pa.Table:
            with self._session(neo4j.READ_ACCESS) as session, session.begin_transaction(timeout=seconds) as transaction:
                return work(transaction)

        with self._explained():
            return attempt()

    def _check_version(self) -> None:
        with self._explained():
            agent = self._driver.get_server_info().agent
        if (version := re.match(r"Neo4j/(\d+)\.(\d+)", agent)) and tuple(map(int, version.groups())) < OLDEST:
            raise StoreUnavailable(f"{self.place} is {agent}. Upgrade it to {OLDEST[0]}.{OLDEST[1]} or later.")

    def _readable(self, text: str | None) -> GraphRecord | None:
        with suppress(RecordDamaged):
            return parse_record(text or "", self.place)
        return None

    def _delete(self, parts: set[str]) -> None:
        with progress("Deleting old graphs"):
            for part in parts:
                self._run_each("delete", part=part)

    def _switch(self, name: str, record: GraphRecord) -> bool:
        try:
            return bool(self._write(query(name, ENGINE), graph=record.name, record=record.model_dump_json()))
        except StoreUnavailable as error:
            if isinstance(error.__cause__, IncompleteCommit):
                raise SwitchUnconfirmed(
                    f"{self.place} went silent as it switched graphs, so either may be live. "
                    + ("See which in /stats." if name == "undo" else "Run the command again.")
                ) from error
            raise

    def _create(self, record: GraphRecord, contents: Contents, advance: Advance) -> None:
        def create(text: str, table: pa.Table, **parameters: Any) -> Iterator[list[neo4j.Record]]:
            for start in range(0, len(table), BATCH):
                rows = table.slice(start, BATCH)
                yield self._write(text, rows=rows, graph=record.name, **parameters)
                advance(len(rows))

        tables, glosses, attachments = contents
        created = create(query("create_concepts", ENGINE), tables.concepts)
        elements = pa.concat_arrays([pa.array(rows[0]["elements"]) for rows in created])
        for number, relation in enumerate(tables.relations):
            if not is_valid(relation):
                raise InvalidRequest(f"{relation!r} cannot be the name of a relation.")
            text = query("create_assertions", ENGINE).replace("`RELATION`", f"`{relation}`")
            edges = tables.assertions.take(np.flatnonzero(tables.assertions.relation == number))
            ends = {"start": elements.take(edges.head), "end": elements.take(edges.tail)}
            list(create(text, pa.table(ends | {"head": edges.head, "weight": edges.weight}), relation=relation))
        pages = pa.ListArray.from_arrays([*range(0, len(tables.steps), PAGE), len(tables.steps)], tables.steps)
        list(create(query("create_pages", ENGINE), pa.table({"id": np.arange(len(pages)), "steps": pages})))
        if glosses is not None:
            list(create(query("create_glosses", ENGINE), glosses, glossary=glossary_name(record.name)))
        for name, content in attachments.items():
            whole = {"graph": record.name, "attachment": name, "checksum": xxhash.xxh3_64_hexdigest(content)}
            for start in range(0, len(content), PIECE):
                piece = content[start : start + PIECE].to_pybytes()
                self._write(query("create_attachment", ENGINE), start=start, content=piece, **whole)

    def _write(self, text: str, **parameters: Any) -> list[neo4j.Record]:
        @neo4j.unit_of_work(timeout=BULK_SECONDS)
        def work(transaction: neo4j.ManagedTransaction) -> list[neo4j.Record]:
            return list(transaction.run(text, _plain(parameters)))

        with self._explained(), self._session() as session:
            return session.execute_write(work)

    def _run_each(self, name: str, **parameters: Any) -> None:
        """Run statements that manage their own transactions."""
        with self._explained(), self._session() as session:
            for statement in statements(name, ENGINE):
                session.run(neo4j.Query(statement, timeout=BULK_SECONDS), parameters).consume()

    def _session(self, access: str = neo4j.WRITE_ACCESS) -> neo4j.Session:
        # Shared bookmarks let a read in a cluster see this process's earlier writes.
        bookmarks = self._driver.execute_query_bookmark_manager
        return self._driver.session(default_access_mode=access, fetch_size=-1, bookmark_manager=bookmarks)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            raise StoreUnavailable(
                f"{self.place} refused the user name or password. "
                "Check CONCEPTPATH_NEO4J_USER and CONCEPTPATH_NEO4J_PASSWORD."
            ) from error
        except Neo4jError as error:
            raise StoreUnavailable(f"{self.place} failed: {first_line(error)}.") from error
        except (DriverError, ValueError) as error:
            raise StoreUnavailable(
                f"{self.place} cannot be reached ({first_line(error)}). Start it, or correct CONCEPTPATH_NEO4J_URI."
            ) from error


def _abandon(session: neo4j.Session) -> None:
    """Rolls its transaction back. So does the server, if the connection has broken."""
    with suppress(DriverError, Neo4jError):
        session.close()


def _passes(error: BaseException) -> bool:
    return isinstance(error, DriverError | Neo4jError) and error.is_retryable()


def _table(transaction: neo4j.Transaction, name: str, statement: int = 0, /, **parameters: Any) -> pa.Table:
    result = transaction.run(query(name, ENGINE, statement), _plain(parameters))
    names = result.keys()
    pieces = []
    while rows := result.fetch(BATCH * 10):
        pieces.append(pa.table(dict(zip(names, zip(*rows, strict=True), strict=True))))
    if not pieces:
        return pa.table({name: [] for name in names})
    return pa.concat_tables(pieces, promote_options="permissive")


def _plain(parameters: dict[str, Any]) -> dict[str, Any]:
    return {key: value.to_pydict() if isinstance(value, pa.Table) else value for key, value in parameters.items()}
