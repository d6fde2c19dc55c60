"""A trained generator on disk. Its header is read without the `models` extra."""

from pathlib import Path

from pydantic import BaseModel, Field

from conceptpath.base.errors import GeneratorUnavailable
from conceptpath.generator.calibration import Calibration
from conceptpath.graph.walk_files import GraphOutline
from conceptpath.models.saved_files import Record, SavedKind


class Training(BaseModel):
    walks: int
    """How many the files held."""
    seen: int
    steps: int
    seconds: float
    holdout: str | None
    """The split that every walks file left out, if there is one."""


class GeneratorRecord(Record):
    format: int = 1
    base: str
    base_digest: str
    rank: int | None
    """Of the adapter. None for a full fine-tuning, whose file holds every weight."""
    labels: list[str]
    training: Training
    graphs: list[GraphOutline] = Field(default=[])
    """Those that its walks are known to come from."""
    calibration: Calibration = Calibration()


GENERATOR = SavedKind("generator", GeneratorRecord, GeneratorUnavailable)


def read_header(path: Path) -> tuple[GeneratorRecord, int]:
    """The record, and how many role counts there are."""
    record, tensors = GENERATOR.header(path)
    with GENERATOR.reading(path):
        [roles] = tensors["roles.counts"]["shape"]
        return record, int(roles)
