"""Subgraphs for graph networks."""

from pydantic import BaseModel

from conceptpath.client import tasks
from conceptpath.client.requests import Query

QUESTIONS_AT_ONCE = 50


class Subgraph(BaseModel):
    nodes: list[str]


class Subgraphs(BaseModel):
    results: list[Subgraph]


class SubgraphsQuery(Query[Subgraphs]):
    route = "POST /subgraphs"
    questions: list[tasks.Question]
    max_nodes: int = 200
