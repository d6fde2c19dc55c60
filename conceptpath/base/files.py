"""Reading plain or gzipped files, and writing files that are whole or absent."""

import hashlib
import io
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

import xxhash
from isal import igzip, isal_zlib

from conceptpath.base.errors import BadFile, first_line
from conceptpath.base.progress import Advance

GZIP_MAGIC = b"\x1f\x8b"
UNDECODED = re.compile("[\udc80-\udcff]")


class _Counted(io.FileIO):
    advance: Advance | None = None

    def readinto(self, buffer: "bytearray | memoryview") -> int:  # type: ignore[override]
        count = super().readinto(buffer) or 0
        if self.advance:
            self.advance(count)
        return count


@contextmanager
def open_bytes(path: Path, advance: Advance | None = None) -> Iterator[BinaryIO]:
    """The file's content, unzipped. `advance` is told of each piece read from disk."""
    try:
        with _Counted(path) as raw, io.BufferedReader(raw, 1 << 16) as stream:
            raw.advance = advance
            yield cast(BinaryIO, igzip.open(stream) if stream.peek(2)[:2] == GZIP_MAGIC else stream)
    except EOFError:
        raise BadFile(path, "the gzip file is truncated. Download or compress it again.") from None
    except (igzip.BadGzipFile, isal_zlib.error) as error:  # type: ignore[misc]
        raise BadFile(path, f"the gzip file is damaged ({first_line(error)}). Fetch it again.") from None
    except OSError as error:
        raise BadFile(path, f"cannot be read: {error.strerror or error}.") from None


def read_lines(path: Path, advance: Advance | None = None) -> Iterator[str]:
    """The lines of a UTF-8 text file, with their endings."""
    with open_bytes(path, advance) as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="")
        for number, line in enumerate(text, 1):
            if "\0" in line or (not line.isascii() and UNDECODED.search(line)):
                raise BadFile(path, "this is not UTF-8 text. Save the file as UTF-8.", number)
            yield line


def kind_of(path: Path) -> str:
    """The suffix that says what a file holds, zipped or not."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise BadFile(path, f"cannot be read: {error.strerror}.") from None


def checksum(path: Path) -> str:
    """A fast hash, for noticing damage to files that ConceptPath wrote."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path` in one step, if the block ends without an error."""
    if path.exists() and not path.is_file():
        raise BadFile(path, "expected a file, not a folder or a device.")
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        yield scratch
        sync(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
