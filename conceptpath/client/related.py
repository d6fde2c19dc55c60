"""Concepts that are related to others, and how closely."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, Field

from conceptpath.base.errors import InvalidRequest
from conceptpath.client.requests import Limit, Name, Query

MAX_CONCEPTS = 100
Weight = Annotated[float, Field(ge=-1e6, le=1e6)]
Lenient = Annotated[
    bool,
    Field(description="As ConceptNet's API answers: no term is refused as unknown, and none is left out as a repeat."),
]


class RelatedConcept(BaseModel):
    concept: str
    weight: float = Field(description="The cosine of the two vectors.")


class Related(BaseModel):
    related: list[RelatedConcept]


class RelatedQuery(Query[Related]):
    route = "POST /related"
    concepts: dict[Name, Weight] = Field(
        min_length=1,
        max_length=MAX_CONCEPTS,
        description="Each with its weight. A negative one steers away.",
    )
    limit: Limit = 50
    only: Name | None = Field(None, description="Give this concept's weight, and no other.")
    lenient: Lenient = False


class Relatedness(BaseModel):
    value: float = Field(description="The cosine of the two vectors.")


class RelatednessQuery(Query[Relatedness]):
    route = "POST /relatedness"
    node1: Name
    node2: Name
    lenient: Lenient = False


def weighted(terms: Iterable[str]) -> dict[str, float]:
    """From ConceptNet's spelling: `river@2`, or `river` for a weight of 1. A repeated term adds up."""
    weights: dict[str, float] = {}
    for term in terms:
        name, marked, weight = term.partition("@")
        try:
            weights[name] = weights.get(name, 0) + (float(weight) if marked else 1)
        except ValueError:
            raise InvalidRequest(f"In {term!r}, expected a number after the @.") from None
    return weights
