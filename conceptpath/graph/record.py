"""What a store records about the graph it holds."""

from typing import Any

import orjson
from pydantic import BaseModel, model_validator

from conceptpath.base.errors import RecordDamaged, check_format
from conceptpath.base.hashing import text_hash

FORMAT = 2
# Format 1 did not mark the starter's files, so they are known by the hashes they had then.
FORMAT_1_STARTER = frozenset(
    {
        "2050fc1d2135f9edc743344384a9954170e0a2063c42aa6999aca6bc51b231e5",
        "7e3a759999e78f8910ad85e09460ca38083767e94e8e7cf8b4088239f3136e77",
    }
)


class Source(BaseModel, frozen=True):
    name: str
    sha256: str
    starter: bool = False
    """Whether it is one of the files that come with ConceptPath."""
    rules: int = 0
    """The version of the rules that it was read by."""

    @model_validator(mode="before")
    @classmethod
    def _recognise_starter(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return {"starter": fields["sha256"] in FORMAT_1_STARTER} | fields


class Glossary(BaseModel):
    name: str
    """Unique to the load that brought it."""
    digest: str
    source: Source
    glosses: int
    chosen_for: str = ""
    """The digest of the graph whose edges chose the senses."""


class GraphRecord(BaseModel):
    format: int = FORMAT
    name: str
    """Unique to a load."""
    digest: str
    """A hash of the concepts and assertions."""
    loaded_at: str
    sources: list[Source]
    pooled: list[str] = []
    """The sources whose rows were stored in format 1, which did not tell them apart."""
    filter: str
    blocklist: str
    """A hash of the blocked terms."""
    blocked_lines: list[str] | None = None
    """The lines of the user's blocklists. Format 1 did not keep them."""
    one_hop: list[str]
    """Relations that answer only as a single hop."""
    concepts: int
    relations: dict[str, int]
    """Assertions per relation, sorted by name. A relation's place here is its number."""
    origins: str = ""
    """A hash of which assertions are the user's own. Empty if none is, and in format 1."""
    rows: str = ""
    """A hash of the stored rows, with all that their files said of them. Empty in format 1."""
    glossary: Glossary | None = None
    wordings: dict[str, str] = {}
    """The user's own phrase for a relation, by its name."""
    keeps_stereotypes: bool = False

    @property
    def assertions(self) -> int:
        return sum(self.relations.values())

    @property
    def fingerprint(self) -> str:
        """Equal for two graphs exactly when they give equal answers, on either store, citations aside."""
        glosses = self.glossary.digest if self.glossary else ""
        wordings = sorted(self.wordings.items()) or ""
        return f"{text_hash(f'{self.digest}{self.one_hop}{glosses}{wordings}{self.origins}'):016x}"


def glossary_name(graph: str) -> str:
    return f"{graph}-glosses"


def parse_record(text: str | bytes, place: object) -> GraphRecord:
    try:
        fields: dict[str, Any] = orjson.loads(text)
        check_format(place, "graph", fields["format"], FORMAT)
        return GraphRecord.model_validate(fields)
    except (ValueError, KeyError, TypeError):
        raise lost_record(place, "damaged") from None


def lost_record(place: object, state: str) -> RecordDamaged:
    return RecordDamaged(
        f"{place}: the record of the live graph is {state}. Delete nothing: `conceptpath ingest --undo` returns to "
        "the last graph that is intact, and `conceptpath ingest --replace` loads a new one."
    )
