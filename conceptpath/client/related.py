"""Concepts that are related to others, and how closely."""

from pydantic import BaseModel

from conceptpath.client.requests import Limit, Query


class RelatedConcept(BaseModel):
    concept: str
    weight: float


class Related(BaseModel):
    related: list[RelatedConcept]


class RelatedQuery(Query[Related]):
    route = "POST /related"
    concepts: dict[str, float]
    limit: Limit = 50


class Relatedness(BaseModel):
    value: float


class RelatednessQuery(Query[Relatedness]):
    route = "GET /relatedness"
    node1: str
    node2: str
