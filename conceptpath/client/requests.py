"""What a request may ask for. Every limit is stated and checked here."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal, Self, TypedDict

from pydantic import AfterValidator, BaseModel, Field, FiniteFloat, model_validator

from conceptpath.base.errors import InvalidRequest
from conceptpath.base.validation import MAX_LENGTH, Fields
from conceptpath.client import models

MAX_BODY_BYTES = 1 << 20
MAX_PAIRS = MAX_CHECKS = 1000
MAX_PATHS = 20_000
MAX_HOPS = 4
MAX_TEXT, MAX_CONTEXT = 20_000, 2000

Source = Literal["auto", "static", "generated", "both"]
Direction = Literal["both", "out", "in"]
Order = Literal["confidence", "score"]


def _split_commas(values: list[str]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


Relations = Annotated[list[str], Field(max_length=100), AfterValidator(_split_commas)]
# Lookup checks the length, so that a bad concept fails in its own slot of a batch. This bound refuses what is not text.
Name = Annotated[str, Field(max_length=MAX_BODY_BYTES, json_schema_extra={"minLength": 1, "maxLength": MAX_LENGTH})]
Limit = Annotated[int, Field(ge=1, le=100)]


class Query[Reply: BaseModel](Fields):
    """One request, with the type of its reply."""

    route: ClassVar[str]
    """The method and path under which a service takes it."""
    reply: ClassVar[type[BaseModel]]

    def __class_getitem__(cls, reply: Any) -> Any:
        typed = super().__class_getitem__(reply)
        typed.reply = reply  # type: ignore[union-attr]
        return typed


class RelationChoice(Fields):
    relations: Relations = Field([], description="Use only these relations.")
    exclude: Relations = Field([], description="Leave these relations out.")
    direction: Direction = Field("both", description="`out` follows relations only forwards, and `in` only backwards.")


class PathOptions(RelationChoice):
    source: Source = "auto"
    limit: Limit = Field(10, description="Paths per source.")
    max_hops: int = Field(3, ge=1, le=MAX_HOPS)
    new_concepts: bool = Field(False, description="Let generated paths pass through concepts the graph lacks.")
    vectors: bool = Field(False, description="Add each path's vector, as base64 little-endian float16.")
    order: Order = Field("confidence", description="`score` skips the judge, and keeps each search's own order.")
    context: str = Field("", max_length=MAX_CONTEXT, description="Prefer the paths that fit this text.")

    @property
    def most_paths(self) -> int:
        """For one pair."""
        return self.limit * (2 if self.source == "both" else 1)

    @model_validator(mode="after")
    def _has_an_order(self) -> Self:
        if self.order == "score" and self.source == "auto":
            raise ValueError("scores compare only within a source, so order=score needs a source other than auto")
        if self.order == "score" and self.context:
            raise ValueError("order=score keeps each search's own order, so it cannot rank by a context")
        return self


class PathKeywords(TypedDict, total=False):
    """`PathOptions`, as keyword arguments."""

    source: Source
    limit: int
    max_hops: int
    relations: Sequence[str]
    exclude: Sequence[str]
    direction: Direction
    new_concepts: bool
    vectors: bool
    order: Order
    context: str


class Pair(Fields):
    head: Name
    tail: Name


class PathsQuery(PathOptions, Pair, Query[models.Paths]):
    route = "GET /paths"


class BatchQuery(PathOptions, Query[models.Batch]):
    route = "POST /paths/batch"
    pairs: list[Pair] = Field(max_length=MAX_PAIRS)

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        if (paths := len(self.pairs) * self.most_paths) > MAX_PATHS:
            raise ValueError(f"this asks for {paths:,} paths, and a batch may hold {MAX_PATHS:,}. Send fewer pairs")
        return self


Spelt = Annotated[list[Name], Field(min_length=3, max_length=2 * MAX_HOPS + 1)]


class CheckQuery(Query[models.Checked]):
    route = "POST /check"
    paths: list[Spelt] = Field(
        min_length=1,
        max_length=MAX_CHECKS,
        description="Each as concept, relation, concept and so on. An inverse relation starts with an underscore.",
    )


class EdgePage(RelationChoice):
    offset: int = Field(0, ge=0, le=1 << 30)
    limit: int = Field(50, ge=1, le=1000)


class ConceptQuery(EdgePage, Query[models.Concept]):
    route = "GET /concepts/{text}"
    text: Name


class CompletionQuery(Query[models.Completions]):
    route = "GET /concepts"
    prefix: str = Field(min_length=1, max_length=200)
    limit: Limit = 10


class GroundQuery(Query[models.Grounding]):
    route = "POST /ground"
    text: str = Field(max_length=MAX_TEXT)
    nested: bool = Field(False, description="Also give concepts that lie inside longer ones.")


class WalksQuery(Query[models.Walks]):
    route = "POST /walks"
    count: int = Field(10, ge=1, le=10_000)
    seed: int = 0
    shares: list[FiniteFloat] | None = Field(None, description="Of walks with 1, 2 and 3 hops. By default the paper's.")
    holdout: bool = False
    starts: list[str] | None = Field(None, min_length=1, max_length=1000, description="Concepts to start from.")


class StatsQuery(Query[models.Stats]):
    route = "GET /stats"


class ReadyQuery(Query[models.Status]):
    route = "GET /ready"


def checked_key(key: str) -> str:
    """Checked here, because an HTTP library's own complaint would quote it."""
    if not re.fullmatch(r"[!-~]+", key := key.strip()):
        raise InvalidRequest("An API key may have only ASCII letters, digits and punctuation.")
    return key
