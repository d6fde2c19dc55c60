"""What a store records about the graph it holds."""

from typing import Any

import orjson
from pydantic import BaseModel

from conceptpath.base.errors import StoreDamaged, check_format
from conceptpath.base.hashing import text_hash

FORMAT = 1


class Source(BaseModel):
    name: str
    sha256: str


class Glossary(BaseModel):
    name: str
    """Unique to the load that brought it."""
    digest: str
    source: Source
    glosses: int


class GraphRecord(BaseModel):
    format: int = FORMAT
    name: str
    """Unique to a load."""
    digest: str
    """A hash of the concepts and assertions."""
    loaded_at: str
    sources: list[Source]
    filter: str
    blocklist: str
    """A hash of the blocked terms."""
    one_hop: list[str]
    """Relations that answer only as a single hop."""
    concepts: int
    relations: dict[str, int]
    """Assertions per relation, sorted by name. A relation's place here is its number."""
    glossary: Glossary | None = None

    @property
    def assertions(self) -> int:
        return sum(self.relations.values())

    @property
    def fingerprint(self) -> str:
        """Equal for two graphs exactly when they give equal answers, on either store."""
        glosses = self.glossary.digest if self.glossary else ""
        return f"{text_hash(f'{self.digest}{self.one_hop}{glosses}'):016x}"


def parse_record(text: str | bytes, place: object) -> GraphRecord:
    try:
        fields: dict[str, Any] = orjson.loads(text)
        check_format(place, "graph", fields["format"], FORMAT)
        return GraphRecord.model_validate(fields)
    except (ValueError, KeyError, TypeError):
        raise StoreDamaged(f"{place}: the graph's record is damaged. Delete it and ingest again.") from None
