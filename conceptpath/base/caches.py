"""Files that only save time. Each is named after what it was made from, so it is never stale."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from conceptpath.base.files import checksum, replacing

KEPT = 3


def cached(entry: Path) -> Path | None:
    """The file that was saved as `entry`, unless it is damaged: its name ends in its checksum."""
    for file in entry.parent.glob(f"{entry.stem}-*{entry.suffix}"):
        with suppress(OSError):
            if file.stem.endswith(checksum(file)):
                return file
    return None


def save_cached(entry: Path, write: Callable[[Path], object]) -> None:
    """If the folder cannot be written, the next start is only slower."""
    with suppress(OSError):
        unchecked = entry.with_suffix(".new")
        with replacing(unchecked) as scratch:
            write(scratch)
        unchecked.replace(entry.with_stem(f"{entry.stem}-{checksum(unchecked)}"))
        prune(entry.parent, f"*{entry.suffix}")
        prune(entry.parent, ".*.part")  # Left by processes that were killed as they wrote.


def prune(folder: Path, pattern: str) -> None:
    with suppress(OSError):
        for old in sorted(folder.glob(pattern), key=lambda file: file.stat().st_mtime)[:-KEPT]:
            old.unlink()
