"""A trained generator on disk: one safetensors file, with its record in the header."""

from pathlib import Path

import orjson
import xxhash
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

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
