"""The interface that both stores fulfil."""

from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

from conceptpath.base.settings import Settings
from conceptpath.graph.record import GraphRecord
from conceptpath.graph.tables import GraphTables


class Contents(NamedTuple):
    tables: GraphTables
    glosses: pa.Table | None
    """None if the record has no glossary, or names that of the graph it follows."""
    attachments: dict[str, pa.Buffer]


class Reader(Protocol):
    """Runs queries on one graph, whatever is loaded meanwhile."""

    def run(self, name: str, statement: int = 0, /, **parameters: Any) -> pa.Table:
        """The rows of the named query from cypher/."""

    def attachment(self, name: str) -> bytes:
        """One of the packed tables that `attachments` describes."""


class Store(Protocol):
    engine: str
    place: str
    """Where the graph lives, for messages."""

    def live(self) -> GraphRecord | None:
        """The record of the graph in use, if one has been loaded."""

    def reader(self, record: GraphRecord) -> Reader: ...

    def loading(self) -> AbstractContextManager[object]:
        """Waits for any other load to end, and makes later ones wait. The three methods below need it."""

    def replace(self, record: GraphRecord, contents: Contents, follows: GraphRecord | None) -> None:
        """Build a graph beside the live one, `follows`, and switch to it in one step. Older graphs are then deleted."""

    def previous(self) -> GraphRecord | None:
        """The graph to return to: the one that was live before this one."""

    def restore(self, record: GraphRecord) -> None:
        """Swap the live graph for the previous one, in one step."""

    def close(self) -> None: ...


def open_store(settings: Settings) -> Store:
    if settings.neo4j_uri:
        from conceptpath.graph.neo4j_store import Neo4jStore

        return Neo4jStore(settings.neo4j_uri, settings.neo4j_auth())
    from conceptpath.graph.ladybug_store import LadybugStore

    return LadybugStore(settings.home / "graphs")
