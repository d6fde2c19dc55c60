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
    try:
        record = ModelRecord.model_validate_json((folder / RECORD).read_bytes())
    except (OSError, ValueError):
        return None
    return [folder / name for name in (RECORD, *record.files)]
