"""The model-written examples in the package. A line's number decides its split, so new lines go at the end."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

Split = Literal["training", "test"]


def written_lines(file: Path, split: Split) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and its parts. Every fifth line is for testing."""
    for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
        if (number % 5 == 0) == (split == "test"):
            yield number, line.split(" | ")
