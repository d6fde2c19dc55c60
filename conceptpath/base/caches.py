"""Files that only save time. Each is named after what it was made from, so it is never stale."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from conceptpath.base.files import checksum, sync

KEPT = 3


def cache_folder(home: Path) -> Path:
    """For models' weights."""
    return home / "prepared"


def cached(entry: Path) -> Path | None:
    """The file that was saved as `entry`, unless it is damaged: its name ends in its checksum."""
    for file in entry.parent.glob(f"{entry.stem}-*{entry.suffix}"):
        with suppress(OSError):
            if file.is_file() and file.stem == f"{entry.stem}-{checksum(file)}":
                return file
    return None


def save_cached(entry: Path, write: Callable[[Path], object]) -> None:
    """If the folder cannot be written, the next start is only slower."""
    scratch = entry.with_name(f".{entry.name}.{token_hex(4)}.part")
    with suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        write(scratch)
        sync(scratch)
        file = entry.with_stem(f"{entry.stem}-{checksum(scratch)}")
        if file.is_dir():
            discard(file)
        scratch.replace(file)
        prune(entry.parent, f"*{entry.suffix}")
        prune(entry.parent, ".*.part")  # Left by processes that were killed as they wrote.
    discard(scratch)


def prune(folder: Path, pattern: str) -> None:
    with suppress(OSError):
        for old in sorted(folder.glob(pattern), key=lambda file: file.lstat().st_mtime)[:-KEPT]:
            discard(old)


def discard(path: Path) -> None:
    """Remove whatever has a cached file's name, if that can be done."""
    with suppress(OSError):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
