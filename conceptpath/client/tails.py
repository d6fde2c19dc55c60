"""Tails for a head."""

from pydantic import BaseModel, Field

from conceptpath.client.models import Term
from conceptpath.client.requests import Limit, Name, Query

FEW = 3


class Tail(BaseModel):
    concept: str
    relation: str
    inverse: bool
    probability: float = Field(description="That it is true, with this relation and direction.")
    in_graph: bool
    text: str


class Tails(BaseModel):
    head: Term
    tails: list[Tail]
    unpredicted: str | None = Field(description="Why these are only the tails on record, if they are.")
    graph: str


class TailsQuery(Query[Tails]):
    route = "GET /tails"
    head: Name
    relation: str | None = Field(None, max_length=200, description="Such as UsedFor. _UsedFor asks for heads.")
    limit: Limit = Field(10, description=f"With no relation, this is for each, and at most {FEW} are given.")
