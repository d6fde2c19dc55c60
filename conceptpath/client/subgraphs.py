"""Subgraphs for graph networks."""

from typing import Literal

from pydantic import BaseModel, Field

from conceptpath.client import tasks
from conceptpath.client.requests import Query

# Together these bound a reply, whose edges grow faster than its nodes.
QUESTIONS_AT_ONCE, MAX_NODES = 20, 1000

Kind = Literal["question", "choice", "other"]
Scoring = Literal["auto", "concepts", "text", "graph"]


class Subgraph(BaseModel):
    nodes: list[str] = Field(description="The question's concepts, the choice's, then the others, each best first.")
    kinds: list[Kind]
    scores: list[float] = Field(description="Each node's relevance to the question, at most 1.")
    heads: list[int] = Field(description="For each edge, the place of its head in `nodes`.")
    relations: list[str]
    tails: list[int]
    scoring: Scoring = Field(description="The one that was used, which is never `auto`.")
    graph: str


class Subgraphs(BaseModel):
    results: list[Subgraph] = Field(description="One for each choice of each question, in order.")


class SubgraphsQuery(Query[Subgraphs]):
    route = "POST /subgraphs"
    questions: list[tasks.Question] = Field(max_length=QUESTIONS_AT_ONCE)
    max_nodes: int = Field(200, ge=1, le=MAX_NODES)
    scoring: Scoring = Field(
        "auto",
        description="Compare a node with the question's `concepts` or its `text`, or go by the `graph` alone. "
        "`auto` is `concepts`, or `graph` where there are no models.",
    )
