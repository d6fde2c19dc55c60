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
from conceptpath.client.http import Client
from conceptpath.client.knowledge import Knowledge
from conceptpath.client.models import Concept, Edge, Failure, Hop, Mention, Path, Paths, Stats, Term, Walk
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
    "ServiceUnreachable",
    "Stats",
    "StoreUnavailable",
    "Term",
    "Turn",
    "Unauthorized",
    "UnknownConcept",
    "Walk",
]
