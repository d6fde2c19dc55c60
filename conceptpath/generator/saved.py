"""A trained generator on disk: one safetensors file, with its record in the header.

The header is read without the `models` extra.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import orjson
import xxhash
from pydantic import BaseModel

from conceptpath.base.errors import GeneratorUnavailable, check_format
from conceptpath.base.files import replacing
from conceptpath.generator.calibration import Calibration
from conceptpath.graph.walk_files import GraphOutline

if TYPE_CHECKING:
    from torch import Tensor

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
    graphs: list[GraphOutline] = []
    """Those that its walks are known to come from."""
    calibration: Calibration = Calibration()
    digest: str = ""
    """Of the tensors."""


def digest_of(tensors: dict[str, "Tensor"]) -> str:
    digest = xxhash.xxh3_64()
    for name in sorted(tensors):
        digest.update(name.encode())
        digest.update(tensors[name].detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()


def save_generator(path: Path, record: GeneratorRecord, tensors: dict[str, "Tensor"]) -> None:
    from safetensors.torch import save_file

    header = record.model_copy(update={"digest": digest_of(tensors)}).model_dump_json()
    with replacing(path) as scratch:
        save_file(tensors, scratch, {"conceptpath": header})
        scratch.chmod(0o644)


def read_header(path: Path) -> tuple[GeneratorRecord, int]:
    """The record, and how many role counts there are."""
    if not path.is_file():
        raise GeneratorUnavailable(f"{path}: there is no such generator. Run `conceptpath generator train`.")
    with _reading(path), path.open("rb") as file:
        # A safetensors file starts with the length of its header, which is JSON.
        header = orjson.loads(file.read(min(int.from_bytes(file.read(8), "little"), 1 << 26)))
        fields = orjson.loads(header["__metadata__"]["conceptpath"])
        check_format(path, "generator", fields["format"], FORMAT)
        [roles] = header["roles.counts"]["shape"]
        return GeneratorRecord.model_validate(fields), int(roles)


def load_generator(path: Path) -> tuple[GeneratorRecord, dict[str, "Tensor"]]:
    record, _ = read_header(path)

    from safetensors import SafetensorError
    from safetensors.torch import load_file

    with _reading(path, SafetensorError):
        if digest_of(tensors := load_file(path)) != record.digest:
            raise ValueError
    return record, tensors


@contextmanager
def _reading(path: Path, refusal: type[Exception] = ValueError) -> Iterator[None]:
    try:
        yield
    except (OSError, KeyError, TypeError, ValueError, refusal):
        raise GeneratorUnavailable(
            f"{path}: the file is damaged, or is not a generator. Delete it, or train again."
        ) from None
