"""Facts for a text."""

from pydantic import BaseModel, Field

from conceptpath.client import models
from conceptpath.client.requests import Limit, Query


class Fact(models.Path):
    relevance: float = Field(description="How much it bears on the text, from 0 to 1.")


class Facts(BaseModel):
    facts: list[Fact]
    graph: str


class FactsQuery(Query[Facts]):
    route = "POST /facts"
    text: str = Field(max_length=20_000)
    limit: Limit = 10
