"""Tails for a head."""

from pydantic import BaseModel

from conceptpath.client.requests import Limit, Query


class Tail(BaseModel):
    concept: str
    relation: str
    inverse: bool
    probability: float
    in_graph: bool
    text: str


class Tails(BaseModel):
    tails: list[Tail]
    graph: str


class TailsQuery(Query[Tails]):
    route = "GET /tails"
    head: str
    relation: str | None = None
    limit: Limit = 10
