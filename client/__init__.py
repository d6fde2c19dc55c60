"""The public Python API: `Client`, the `Knowledge` protocol it fulfils, its answers and its errors."""

from conceptpath.base.errors import (
    BodyTooLarge,
    ConceptPathError,
    GeneratorUnavailable,
    InvalidRequest,
    QueueFull,
    ServiceUnreachable,
    StoreUnavailable,
    UnknownConcept,
)
from conceptpath.client.http import Client
from conceptpath.client.knowledge import Knowledge
from conceptpath.client.models import Concept, Edge, Failure, Hop, Mention, Path, Paths, Stats, Term, Walk

__all__ = [
    "BodyTooLarge",
    "Client",
    "Concept",
    "ConceptPathError",
    "Edge",
    "Failure",
    "GeneratorUnavailable",
    "Hop",
    "InvalidRequest",
    "Knowledge",
    "Mention",
    "Path",
    "Paths",
    "QueueFull",
    "ServiceUnreachable",
    "Stats",
    "StoreUnavailable",
    "Term",
    "UnknownConcept",
    "Walk",
]
