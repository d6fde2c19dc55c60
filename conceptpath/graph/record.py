"""What a store records about the graph it holds."""

from typing import Any

import orjson
from pydantic import BaseModel

from conceptpath.base.errors import StoreDamaged, check_format
from conceptpath.base.hashing import text_hash

FORMAT = 1
# Format 1 did not mark the starter's files, so they are known by the hashes they had then.
FORMAT_1_STARTER = frozenset(
    {
        "2050fc1d2135f9edc743344384a9954170e0a2063c42aa6999aca6bc51b231e5",
        "7e3a759999e78f8910ad85e09460ca38083767e94e8e7cf8b4088239f3136e77",
    }
)


class Source(BaseModel):
    name: str
    sha256: str
    starter: bool = False
    """Whether it is one of the files that come with ConceptPath."""

    def model_post_init(self, _: object) -> None:
        self.starter |= self.sha256 in FORMAT_1_STARTER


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
    wordings: dict[str, str] = {}
    """The user's own phrase for a relation, by its name."""
    keeps_stereotypes: bool = False

    @property
    def assertions(self) -> int:
        return sum(self.relations.values())

    @property
    def fingerprint(self) -> str:
        """Equal for two graphs exactly when they give equal answers, on either store."""
        glosses = self.glossary.digest if self.glossary else ""
        wordings = sorted(self.wordings.items()) or ""
        return f"{text_hash(f'{self.digest}{self.one_hop}{glosses}{wordings}'):016x}"


def parse_record(text: str | bytes, place: object) -> GraphRecord:
    try:
        fields: dict[str, Any] = orjson.loads(text)
        check_format(place, "graph", fields["format"], FORMAT)
        return GraphRecord.model_validate(fields)
    except (ValueError, KeyError, TypeError):
        raise StoreDamaged(f"{place}: the graph's record is damaged. Delete it and ingest again.") from None
