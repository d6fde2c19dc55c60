"""A story model as one small file: an adapter for an entailment checkpoint."""

from pathlib import Path
from typing import Any

from conceptpath.base.errors import ModelUnavailable
from conceptpath.models.saved_files import Record, SavedKind

READY = Path(__file__).with_name("ready") / "adapter.safetensors"


class AdapterRecord(Record):
    format: int = 1
    encoder: str
    settings: dict[str, Any]
    recipe: dict[str, Any]
    stories: dict[str, int]
    """How many it learnt from, by where they came from."""
    shift: float
    """What calibration added to the log odds of a conflict. The tensors include it."""


ADAPTER = SavedKind("story", AdapterRecord, ModelUnavailable)
