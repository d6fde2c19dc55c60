"""A trained judge on disk: an adapter for an entailment checkpoint, and its calibration."""

from pathlib import Path

from pydantic import BaseModel

from conceptpath.base.errors import ModelUnavailable
from conceptpath.models.saved_files import Record, SavedKind

READY = Path(__file__).with_name("ready") / "adapter.safetensors"


class Calibration(BaseModel):
    """Logistic coefficients, for the features of the same names in `Assessor`."""

    hop: list[float] = [0, 1, 0, 0]
    chain: list[float] = [0, 1, 1, 0, 0, 0, 0, 7]
    pair: list[float] = [0, 1, 0, 0]


class JudgeRecord(Record):
    format: int = 1
    encoder: str
    examples: dict[str, int]
    """How many it learnt from, by where they came from."""
    calibration: Calibration = Calibration()


JUDGE = SavedKind("judge", JudgeRecord, ModelUnavailable)
