"""What the service has answered, on disk. Each batch is committed whole, so a stopped run loses none."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import orjson

from conceptpath.base.caches import prune
from conceptpath.base.errors import BadFile


class Cache:
    def __init__(self, folder: Path | None, kind: str, fingerprint: str) -> None:
        """`fingerprint` covers all that the answers depend on. With no folder, nothing is kept."""
        self._file = folder and folder / f"{kind}-{fingerprint}.sqlite"
        if folder and self._file and not self._file.exists():
            prune(folder, f"{kind}-*.sqlite")

    def get(self, keys: Sequence[str]) -> dict[str, str]:
        with self._opened() as database:
            query = "SELECT key, value FROM answers WHERE key IN (SELECT value FROM json_each(?))"
            return dict(database.execute(query, [orjson.dumps(keys).decode()]))

    def put(self, answers: Mapping[str, str]) -> None:
        with self._opened() as database:
            database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", answers.items())

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        if self._file:
            self._file.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._file or ":memory:", timeout=120)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, value TEXT)")
                yield database
        except sqlite3.Error as error:
            raise BadFile(self._file, f"the cache cannot be used ({error}). It is safe to delete.") from None
