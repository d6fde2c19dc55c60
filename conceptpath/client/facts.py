"""Facts for a text."""

from pydantic import BaseModel, Field

from conceptpath.base.validation import NOT_BLANK
from conceptpath.client import models
from conceptpath.client.requests import MAX_TEXT, Limit, Query


class Fact(models.Path):
    """A path that starts at a concept that the text mentions or implies."""

    relevance: float = Field(description="How much it bears on the text, from 0 to 1.")


class Facts(BaseModel):
    facts: list[Fact]
    graph: str
    judge: str | None = Field(description="Null if there are no models, so that the facts are unjudged.")


class FactsQuery(Query[Facts]):
    route = "POST /facts"
    text: str = Field(max_length=MAX_TEXT, pattern=NOT_BLANK)
    limit: Limit = 10
