"""The interface that both stores fulfil."""

from typing import Any, Protocol

import pyarrow as pa

from conceptpath.base.settings import Settings
from conceptpath.graph.record import GraphRecord
from conceptpath.graph.tables import GraphTables


class Reader(Protocol):
    """Runs queries on one graph, whatever is loaded meanwhile."""

    def run(self, name: str, statement: int = 0, /, **parameters: Any) -> pa.Table:
        """The rows of the named query from cypher/."""


class Store(Protocol):
    engine: str
    place: str
    """Where the graph lives, for messages."""

    def live(self) -> GraphRecord | None:
        """The record of the graph in use, if one has been loaded."""

    def reader(self, record: GraphRecord) -> Reader: ...

    def replace(self, record: GraphRecord, tables: GraphTables, glosses: pa.Table | None) -> GraphRecord:
        """Build a graph beside the live one and switch to it in one step.

        With no `glosses` the stored ones are kept, and the record that is returned says so.
        """

    def close(self) -> None: ...


def open_store(settings: Settings) -> Store:
    if settings.neo4j_uri:
        from conceptpath.graph.neo4j_store import Neo4jStore

        return Neo4jStore(settings.neo4j_uri, settings.neo4j_auth())
    from conceptpath.graph.ladybug_store import LadybugStore

    return LadybugStore(settings.home / "graphs")
