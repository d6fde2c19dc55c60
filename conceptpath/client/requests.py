"""What a request may ask for. Every limit is stated and checked here."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypedDict, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from conceptpath.base.errors import InvalidRequest

MAX_BODY_BYTES = 1 << 20
MAX_PAIRS = 1000

Source = Literal["auto", "static", "generated", "both"]
Model = TypeVar("Model", bound=BaseModel)


def _split_commas(values: list[str]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


Relations = Annotated[list[str], Field(max_length=100), AfterValidator(_split_commas)]
Limit = Annotated[int, Field(ge=1, le=100)]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class RelationChoice(Request):
    relations: Relations = Field([], description="Use only these relations.")
    exclude: Relations = Field([], description="Leave these relations out.")


class PathOptions(RelationChoice):
    source: Source = "auto"
    limit: Limit = Field(10, description="Paths per source.")
    max_hops: int = Field(3, ge=1, le=4)
    new_concepts: bool = Field(False, description="Let generated paths pass through concepts the graph lacks.")
    vectors: bool = Field(False, description="Add each path's vector, as base64 little-endian float16.")


class PathKeywords(TypedDict, total=False):
    """`PathOptions`, as keyword arguments."""

    source: Source
    limit: int
    max_hops: int
    relations: Sequence[str]
    exclude: Sequence[str]
    new_concepts: bool
    vectors: bool


class Pair(Request):
    # An empty or overlong concept fails in its own slot of a batch. This bound refuses only what is not text.
    head: str = Field(max_length=MAX_BODY_BYTES)
    tail: str = Field(max_length=MAX_BODY_BYTES)


class PathsQuery(PathOptions, Pair):
    pass


class BatchQuery(PathOptions):
    pairs: list[Pair] = Field(max_length=MAX_PAIRS)


class EdgesQuery(RelationChoice):
    offset: int = Field(0, ge=0, le=1 << 30)
    limit: int = Field(50, ge=1, le=1000)


class CompletionQuery(Request):
    prefix: str = Field(min_length=1, max_length=200)
    limit: Limit = 10


class GroundQuery(Request):
    text: str = Field(max_length=20_000)
    nested: bool = Field(False, description="Also give concepts that lie inside longer ones.")


class WalksQuery(Request):
    count: int = Field(10, ge=1, le=10_000)
    seed: int = 0
    shares: list[float] = Field([10, 8, 6], description="Of walks with 1, 2 and 3 hops.")
    holdout: bool = False
    starts: list[str] | None = Field(None, min_length=1, max_length=1000, description="Concepts to start from.")


def checked_key(key: str) -> str:
    """Checked here, because an HTTP library's own complaint would quote it."""
    if not re.fullmatch(r"[!-~]+", key := key.strip()):
        raise InvalidRequest("An API key may have only ASCII letters, digits and punctuation.")
    return key


def invalid(errors: Sequence[Mapping[str, Any]]) -> InvalidRequest:
    places = (".".join(str(part) for part in error["loc"] if part not in ("body", "query")) for error in errors)
    causes = [f"{place or 'body'}: {error['msg']}" for place, error in zip(places, errors[:3], strict=False)]
    return InvalidRequest(f"{'; '.join(causes)}.")


def checked(model: type[Model], /, **fields: Any) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise invalid(error.errors()) from None
