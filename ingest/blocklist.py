"""Terms that keep a concept out of the graph."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from conceptpath.base.files import read_lines
from conceptpath.base.hashing import text_hash
from conceptpath.graph.tables import strings
from conceptpath.graph.terms import literal

SLURS = Path(__file__).with_name("blocklist.txt")


class Blocklist:
    """Blocks a concept that holds a listed word or phrase as whole words, or its plural in -s."""

    def __init__(self, files: Sequence[Path]) -> None:
        lines = (line.strip() for file in (SLURS, *files) for line in read_lines(file))
        terms = {tuple(_words(literal(line.strip('",;')))) for line in lines if not line.startswith("#")} - {()}
        self.digest = f"{text_hash(str(sorted(terms))):016x}"
        self._terms = terms | {(*term[:-1], f"{term[-1]}s") for term in terms}
        self._first_words = {term[0] for term in self._terms}
        self._sizes = {len(term) for term in terms}

    def blocks(self, names: pa.Array) -> NDArray[np.bool_]:
        return np.fromiter(map(self._blocks, strings(names)), bool, len(names))

    def _blocks(self, name: str) -> bool:
        words = _words(name)
        return not self._first_words.isdisjoint(words) and any(
            tuple(words[at : at + size]) in self._terms for at in range(len(words)) for size in self._sizes
        )


def _words(name: str) -> list[str]:
    return name.replace("-", " ").replace("'", " ").split()
