"""The record in a task model's folder. Nothing here needs PyTorch."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

FORMAT = 1
RECORD = "conceptpath.json"


class ModelRecord(BaseModel):
    format: int = FORMAT
    task: str
    recipe: dict[str, Any]
    settings: dict[str, Any]
    metrics: dict[str, Any]
    training: dict[str, Any]
    files: dict[str, str]
    """The checksum of every other file."""


def own_files(folder: Path) -> list[Path] | None:
    """The files that make up the model, if the folder holds one."""
    record = _record_in(folder)
    return [folder / name for name in (RECORD, *record.files)] if record else None


def generator_needed(folder: Path) -> str | None:
    """The digest of the generator whose vectors a QA model reads, if it reads any."""
    record = _record_in(folder)
    return record.settings.get("generator") if record else None


def _record_in(folder: Path) -> ModelRecord | None:
    try:
        return ModelRecord.model_validate_json((folder / RECORD).read_bytes())
    except (OSError, ValueError):
        return None
