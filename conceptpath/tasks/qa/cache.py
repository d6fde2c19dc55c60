"""What the service has answered, on disk. Each batch is committed whole, so a stopped run loses none."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import orjson

from conceptpath.base.caches import discard, prune
from conceptpath.base.errors import BadFile, first_line
from conceptpath.base.hashing import text_hash

# Failures of the machine. Any other is put down to the file.
NOT_DAMAGE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL, sqlite3.SQLITE_NOMEM)


class Cache:
    def __init__(self, folder: Path | None, kind: str, fingerprint: str) -> None:
        """`fingerprint` covers all that the answers depend on. With no folder, nothing is kept."""
        self._file = folder and folder / f"{kind}-{fingerprint}.sqlite"
        self._made_from = f"{kind}-{fingerprint}"
        if folder and self._file and not self._file.exists():
            prune(folder, f"{kind}-*.sqlite")

    def get(self, keys: Sequence[str]) -> dict[str, str]:
        """The answers that are there and whole. SQLite itself does not notice a changed byte in a value."""
        query = "SELECT key, value, checksum FROM answers WHERE key IN (SELECT value FROM json_each(?))"
        rows = self._run(lambda database: database.execute(query, [orjson.dumps(keys).decode()]).fetchall())
        return {key: value for key, value, checksum in rows if checksum == self._checksum(key, value)}

    def put(self, answers: Mapping[str, str]) -> None:
        rows = [(key, value, self._checksum(key, value)) for key, value in answers.items()]
        self._run(lambda database: database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows))

    def _checksum(self, key: str, value: str) -> int:
        return text_hash(f"{self._made_from} {key} {value}") >> 1  # SQLite's integers are signed.

    def _run[Result](self, work: Callable[[sqlite3.Connection], Result], afresh: bool = False) -> Result:
        if self._file:
            self._file.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._file or ":memory:", timeout=120)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, value TEXT, checksum INT)")
                return work(database)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if afresh or not self._file or getattr(error, "sqlite_errorcode", 0) & 0xFF in NOT_DAMAGE:
                raise BadFile(self._file, f"the cache cannot be used ({first_line(error)}). Check its disk.") from None
        for file in self._file.parent.glob(f"{self._file.name}*"):  # With its journal.
            discard(file)
        return self._run(work, afresh=True)
