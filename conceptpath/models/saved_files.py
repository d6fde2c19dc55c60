"""A trained model as one safetensors file, with its record in the header. The header is read without PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson
import xxhash
from pydantic import BaseModel

from conceptpath.base.errors import ConceptPathError, check_format
from conceptpath.base.files import replacing

if TYPE_CHECKING:
    from torch import Tensor


class Record(BaseModel):
    format: int
    digest: str = ""
    """Of the tensors."""


def digest_of(tensors: dict[str, "Tensor"]) -> str:
    digest = xxhash.xxh3_64()
    for name in sorted(tensors):
        digest.update(name.encode())
        digest.update(tensors[name].detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()


@dataclass(frozen=True)
class SavedKind[Own: Record]:
    name: str
    """Also that of the command that trains one."""
    record: type[Own]
    error: type[ConceptPathError]

    def save(self, path: Path, record: Own, tensors: dict[str, "Tensor"]) -> None:
        from safetensors.torch import save_file

        header = record.model_copy(update={"digest": digest_of(tensors)}).model_dump_json()
        with replacing(path) as scratch:
            save_file(tensors, scratch, {"conceptpath": header})
            scratch.chmod(0o644)

    def header(self, path: Path) -> tuple[Own, dict[str, Any]]:
        """The record, and what the file says of each tensor."""
        if not path.is_file():
            raise self.error(f"{path}: there is no such {self.name}. Run `conceptpath {self.name} train`.")
        with self.reading(path), path.open("rb") as file:
            # A safetensors file starts with the length of its header, which is JSON.
            header = orjson.loads(file.read(min(int.from_bytes(file.read(8), "little"), 1 << 26)))
            fields = orjson.loads(header["__metadata__"]["conceptpath"])
            check_format(path, self.name, fields["format"], self.record.model_fields["format"].default)
            return self.record.model_validate(fields), header

    def load(self, path: Path) -> tuple[Own, dict[str, "Tensor"]]:
        record, _ = self.header(path)

        from safetensors import SafetensorError
        from safetensors.torch import load_file

        with self.reading(path, SafetensorError):
            if digest_of(tensors := load_file(path)) != record.digest:
                raise ValueError
        return record, tensors

    @contextmanager
    def reading(self, path: Path, other: type[Exception] = OSError) -> Iterator[None]:
        try:
            yield
        except (OSError, KeyError, TypeError, ValueError, other):
            message = f"{path}: the file is damaged, or is not a {self.name}. Delete it, or train again."
            raise self.error(message) from None
