"""What is asked of a generator and what it answers. Nothing here needs PyTorch."""

from pathlib import Path
from typing import Literal, NamedTuple

from conceptpath.graph.candidates import Route as Route

READY = Path(__file__).with_name("ready") / "adapter.safetensors"


class Job(NamedTuple):
    head: str
    tail: str
    limit: int = 1
    """How many paths to generate."""
    max_hops: int = 3
    relations: frozenset[str] | None = None
    new_concepts: bool = False
    vectors: bool = False
    given: tuple[Route, ...] = ()
    """Paths from elsewhere that need vectors too."""
    direction: Literal["both", "out", "in"] = "both"
    """Whether every hop follows its relation forwards (out) or backwards (in). A symmetric one does either."""


class Generated(NamedTuple):
    route: Route
    score: float
    confidence: float


class Outcome(NamedTuple):
    paths: list[Generated]
    truncated: bool
    vectors: dict[Route, bytes]
    """Little-endian float16."""


class Description(NamedTuple):
    fingerprint: str
    weights: str
    base: str
    engine: str
    relations: frozenset[str]
    """Those that it learnt."""
