"""A trained generator on disk: one safetensors file, with its record in the header."""

from pathlib import Path

import orjson
import torch
import xxhash
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import GPT2Model

from conceptpath.base.errors import GeneratorUnavailable, check_format
from conceptpath.base.files import replacing
from conceptpath.generator.calibration import Calibration

FORMAT = 1


class Training(BaseModel):
    walks: int
    """How many the files held."""
    seen: int
    steps: int
    seconds: float
    holdout: str | None
    """The split that every walks file left out, if there is one."""


class GeneratorRecord(BaseModel):
    format: int = FORMAT
    base: str
    base_digest: str
    rank: int | None
    """Of the adapter. None for a full fine-tuning, whose file holds every weight."""
    labels: list[str]
    training: Training
    calibration: Calibration = Calibration()
    digest: str = ""
    """Of the tensors."""


def digest_of(tensors: dict[str, Tensor]) -> str:
    digest = xxhash.xxh3_64()
    for name in sorted(tensors):
        digest.update(name.encode())
        digest.update(tensors[name].detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()


def base_digest(base: GPT2Model) -> str:
    """Tells one pretrained model from another, so that an adapter is never put on the wrong one."""
    return digest_of({name: value for name, value in base.named_parameters() if value.ndim == 1})


def check_base(record: GeneratorRecord, digest: str) -> None:
    if digest != record.base_digest:
        raise GeneratorUnavailable(
            f"The generator was trained on other weights than {record.base} has now. Restore them, or train again."
        )


def save_generator(path: Path, record: GeneratorRecord, tensors: dict[str, Tensor]) -> None:
    header = record.model_copy(update={"digest": digest_of(tensors)}).model_dump_json()
    with replacing(path) as scratch:
        save_file(tensors, scratch, {"conceptpath": header})
        scratch.chmod(0o644)


def load_generator(path: Path) -> tuple[GeneratorRecord, dict[str, Tensor]]:
    if not path.is_file():
        raise GeneratorUnavailable(f"{path}: there is no such generator. Run `conceptpath generator train`.")
    try:
        with safe_open(path, "pt") as file:
            fields = orjson.loads(file.metadata()["conceptpath"])
        check_format(path, "generator", fields["format"], FORMAT)
        record, tensors = GeneratorRecord.model_validate(fields), load_file(path)
        if digest_of(tensors) == record.digest:
            return record, tensors
    except (SafetensorError, OSError, KeyError, TypeError, ValueError):
        pass
    raise GeneratorUnavailable(f"{path}: the file is damaged, or is not a generator. Delete it, or train again.")


@torch.no_grad()
def apply_tensors(base: GPT2Model, record: GeneratorRecord, tensors: dict[str, Tensor]) -> None:
    """Turn the pretrained model into the fine-tuned one. An adapter is merged, so it costs nothing to run."""
    check_base(record, base_digest(base))
    for name, weight in base.named_parameters():
        layer = f"base.{name.removesuffix('.weight')}"
        if record.rank is None:
            weight.copy_(tensors[f"base.{name}"])
        elif (down := tensors.get(f"{layer}.lora_A.default.weight")) is not None:
            weight.addmm_(down.float().T, tensors[f"{layer}.lora_B.default.weight"].float().T)
