"""A text of any length, as the embedder can read it."""

import re
from collections.abc import Callable, Sequence
from textwrap import wrap

import numpy as np
from numpy.typing import NDArray

Embed = Callable[[Sequence[str]], NDArray[np.float32]]

# In characters: about the most tokens that the embedder reads.
WIDTH = 125
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])\s+|\n")


def passages(text: str) -> list[str]:
    """Whole sentences where they fit."""
    found: list[str] = []
    for piece in (piece for sentence in _BETWEEN_SENTENCES.split(text) for piece in wrap(sentence.strip(), WIDTH)):
        if found and len(found[-1]) + len(piece) < WIDTH:
            found[-1] += f" {piece}"
        else:
            found.append(piece)
    return found


def gist(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """The unit vector of a whole text, from those of its passages."""
    total: NDArray[np.float32] = vectors.sum(0)
    return total / np.linalg.norm(total)
