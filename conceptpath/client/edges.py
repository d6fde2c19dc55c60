"""Edges as ConceptNet's own API gives them."""

from typing import Any, TypedDict

from pydantic import BaseModel, Field

from conceptpath.client.requests import Query

MAX_EDGES, MAX_OFFSET = 1000, 1 << 30


class Edges(BaseModel):
    edges: list[dict[str, Any]] = Field(description="In JSON-LD, heaviest first.")


class EdgesQuery(Query[Edges]):
    """Each URI covers the longer ones that start with its segments."""

    route = "GET /query"
    start: str | None = None
    end: str | None = None
    node: str | None = Field(None, description="At either end.")
    other: str | None = Field(None, description="At the end that `node` is not.")
    rel: str | None = None
    source: str | None = None
    dataset: str | None = None
    uri: str | None = Field(None, description="An assertion's.")
    offset: int = Field(0, ge=0, le=MAX_OFFSET)
    limit: int = Field(50, ge=0, le=MAX_EDGES)


class EdgeKeywords(TypedDict, total=False):
    """`EdgesQuery`, as keyword arguments."""

    start: str
    end: str
    node: str
    other: str
    rel: str
    source: str
    dataset: str
    uri: str
    offset: int
    limit: int
