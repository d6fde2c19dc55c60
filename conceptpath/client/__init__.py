"""The public Python API: `Client`, the `Knowledge` protocol it fulfils, its answers and its errors."""

from conceptpath.base.errors import (
    BodyTooLarge,
    ConceptPathError,
    GeneratorUnavailable,
    InvalidRequest,
    ModelUnavailable,
    QueueFull,
    ServiceUnreachable,
    StoreUnavailable,
    Unauthorized,
    UnknownConcept,
)
from conceptpath.client.facts import Fact
from conceptpath.client.http import Client
from conceptpath.client.knowledge import Knowledge
from conceptpath.client.models import Concept, Edge, Failure, Hop, Mention, Path, Paths, Stats, Term, Walk
from conceptpath.client.related import RelatedConcept
from conceptpath.client.subgraphs import Subgraph
from conceptpath.client.tails import Tail
from conceptpath.client.tasks import Answer, Entailment, Evidence, Plausibility, Question, Turn

__all__ = [
    "Answer",
    "BodyTooLarge",
    "Client",
    "Concept",
    "ConceptPathError",
    "Edge",
    "Entailment",
    "Evidence",
    "Fact",
    "Failure",
    "GeneratorUnavailable",
    "Hop",
    "InvalidRequest",
    "Knowledge",
    "Mention",
    "ModelUnavailable",
    "Path",
    "Paths",
    "Plausibility",
    "Question",
    "QueueFull",
    "RelatedConcept",
    "ServiceUnreachable",
    "Stats",
    "StoreUnavailable",
    "Subgraph",
    "Tail",
    "Term",
    "Turn",
    "Unauthorized",
    "UnknownConcept",
    "Walk",
]
