"""A task's model as a folder: the tuned encoder, the task's own weights, its settings, metrics and learning curve."""

import os
import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import orjson
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from conceptpath.base.errors import BadFile, check_format, first_line
from conceptpath.base.files import checksum, sync
from conceptpath.models.checkpoints import Position
from conceptpath.models.recipe import Recipe
from conceptpath.models.tuning import TaskModel, Tuning
from conceptpath.tasks.records import FORMAT, RECORD, ModelRecord

OWN_WEIGHTS, CURVE = "task.safetensors", "curve.png"


def check_destination(folder: Path) -> None:
    """Called before training too, so that a long run does not end in a refusal."""
    if folder.exists() and not (folder.is_dir() and ((folder / RECORD).exists() or not any(folder.iterdir()))):
        raise BadFile(folder, "this exists and is not a model's folder, so it is not replaced. Choose another --out.")
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)


def finish_run(
    tuning: Tuning, folder: Path, task: str, model: TaskModel, at: Position, settings: BaseModel, **metrics: Any
) -> None:
    """Save the model, from the leading process. Only then are its checkpoints let go."""
    if at.checks:
        metrics["set_aside_accuracy"] = at.checks[at.best_check]["accuracy"]
    if tuning.leads:
        _save_model(folder, task, model, tuning.recipe, at, settings, metrics)
    tuning.forget()
    tuning.report(f"Saved the model in {folder}.")


def _save_model(
    folder: Path,
    task: str,
    model: TaskModel,
    recipe: Recipe,
    at: Position,
    settings: BaseModel,
    metrics: dict[str, Any],
) -> None:
    """An earlier model there is replaced once the new one is written whole. Other files are left alone."""
    from conceptpath.models.curve import draw_curve

    check_destination(folder)
    scratch = Path(tempfile.mkdtemp(".part", f".{folder.name}.", folder.resolve().parent))
    try:
        model.encoder.save(scratch)
        save_file(_own_weights(model), scratch / OWN_WEIGHTS)
        draw_curve(at, scratch / CURVE)
        files = {file.name: checksum(file) for file in sorted(scratch.iterdir())}
        record = ModelRecord(
            task=task,
            recipe=asdict(recipe),
            settings=settings.model_dump(mode="json"),
            metrics=metrics,
            training={"steps": at.steps, "seconds": round(at.seconds, 1), "checks": at.checks},
            files=files,
        )
        (scratch / RECORD).write_text(record.model_dump_json(indent=2), "utf-8")
        for name in (RECORD, *files):
            sync(scratch / name)
            (scratch / name).chmod(0o644)
        folder.mkdir(exist_ok=True)
        for name in (RECORD, *files):
            os.replace(scratch / name, folder / name)
    except SafetensorError as error:
        raise BadFile(folder, f"cannot be written ({first_line(error)}). Run the same command again.") from None
    finally:
        shutil.rmtree(scratch)


def read_record(folder: Path, task: str) -> ModelRecord:
    try:
        fields = orjson.loads((folder / RECORD).read_bytes())
        check_format(folder, "model", fields["format"], FORMAT)
        record = ModelRecord.model_validate(fields)
    except (OSError, ValueError, KeyError, TypeError):
        raise BadFile(folder, f"expected a folder from `conceptpath {task} train`, with a whole {RECORD}.") from None
    if record.task != task:
        raise BadFile(folder, f"this is a model from `conceptpath {record.task} train`, not `{task} train`.")
    for name, wanted in record.files.items():
        if name != CURVE and not ((folder / name).is_file() and checksum(folder / name) == wanted):
            raise BadFile(folder / name, "this file of the model is missing or damaged. Restore it, or train again.")
    return record


def load_own_weights(model: TaskModel, folder: Path) -> None:
    model.load_state_dict(load_file(folder / OWN_WEIGHTS), strict=False)
    model.to(model.encoder.device).eval()


def _own_weights(model: TaskModel) -> dict[str, Any]:
    return {name: value for name, value in model.state_dict().items() if not name.startswith("encoder.")}
