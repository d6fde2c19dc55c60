"""The service's answers."""

import base64
import struct
from functools import partial
from operator import is_
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from conceptpath.base.errors import ConceptPathError, error_for

# Called twice for each path that is sent, so not a function in Python.
_is_none = partial(is_, None)


class Term(BaseModel):
    query: str
    concept: str
    match: Literal["exact", "normalized", "lemma", "none"]


class End(Term):
    suggestions: list[str] = Field(
        default_factory=list, description="For text that may be a misspelling, what was meant."
    )


class Hop(BaseModel, frozen=True):
    relation: str
    inverse: bool
    weight: float | None
    in_graph: bool
    probability: float = Field(description="That it is true, with this relation and direction.")


class Path(BaseModel):
    source: Literal["static", "generated", "given"]
    score: float
    confidence: float = Field(description="That every hop is true, and that together they explain the link.")
    text: str
    concepts: list[str]
    hops: list[Hop]
    vector: str | None = Field(default=None, exclude_if=_is_none)
    relevance: float | None = Field(default=None, exclude_if=_is_none, description="To the `context`, from 0 to 1.")

    def as_walk(self) -> list[str]:
        """Concept, relation, concept and so on, as `check` takes it."""
        walk = self.concepts[:1]
        for hop, concept in zip(self.hops, self.concepts[1:], strict=True):
            walk += ["_" * hop.inverse + hop.relation, concept]
        return walk

    def decoded_vector(self) -> list[float]:
        """The path's vector, or an empty list if none was asked for."""
        data = base64.b64decode(self.vector or "")
        return list(struct.unpack(f"<{len(data) // 2}e", data))


class Paths(BaseModel):
    head: End
    tail: End
    paths: list[Path]
    connected: bool = Field(description="Whether any path is convincing.")
    relatedness: float = Field(description="That the two belong together, whether or not a path says how.")
    truncated: bool = Field(description="Whether more paths exist.")
    exact: bool = Field(description="False if the static search hit its bound.")
    graph: str
    generator: str | None
    judge: str | None


class Checked(BaseModel):
    results: list[Path]
    graph: str
    judge: str


class Error(BaseModel):
    code: str
    message: str
    suggestions: list[str]


class Failure(BaseModel):
    error: Error

    @classmethod
    def of(cls, error: ConceptPathError) -> "Failure":
        return cls(error=Error(code=error.code, message=error.message, suggestions=error.suggestions))

    def exception(self) -> ConceptPathError:
        return error_for(self.error.code, self.error.message, self.error.suggestions)


class Batch(BaseModel):
    results: list[Annotated[Paths | Failure, Field(union_mode="left_to_right")]]


class Origin(BaseModel):
    """Of the heaviest row that states an edge. What its file did not say, or format 1 did not keep, is null."""

    uri: str = Field(description="The assertion's route, which gives its sources and surface text.")
    file: str | None
    dataset: str | None
    license: str | None


class Edge(BaseModel):
    relation: str
    inverse: bool
    form: str = Field(description="The form of the concept whose edge this is.")
    concept: str
    weight: float
    text: str
    origin: Origin


class Concept(Term):
    forms: list[str] = Field(description="The concept's other inflections in the graph.")
    gloss: str | None
    edges: list[Edge]
    total: int = Field(description="Edges on all pages.")
    graph: str


class Completions(BaseModel):
    concepts: list[str]


class Mention(Term):
    start: int = Field(description="In Unicode code points.")
    end: int


class Grounding(BaseModel):
    concepts: list[Mention]
    graph: str


class Step(BaseModel):
    relation: str
    inverse: bool


class Walk(BaseModel):
    concepts: list[str]
    hops: list[Step]


class Walks(BaseModel):
    walks: list[Walk]
    graph: str


class GeneratorStats(BaseModel):
    state: Literal["ready", "loading", "absent"] = Field(description="An engine is `loading` until first asked.")
    fingerprint: str | None = None
    weights: str | None = Field(default=None, description="A fingerprint that leaves the precision out.")
    base: str | None = None
    engine: str | None = None
    choice: str | None = Field(default=None, description="Which generator is in use, and why.")
    reason: str | None = Field(default=None, description="Why it is absent.")


class Stats(BaseModel):
    store: str
    graph: str
    format: int
    loaded_at: str
    sources: dict[str, str] = Field(description="The SHA-256 of each file loaded.")
    filter: str
    concepts: int
    assertions: int
    relations: dict[str, int]
    glosses: int
    generator: GeneratorStats
    judge: str | None = Field(description="Its fingerprint. It loads with the generator.")


class Status(BaseModel):
    status: Literal["ok"] = "ok"
