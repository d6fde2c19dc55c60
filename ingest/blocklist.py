"""Terms that keep a concept out of the graph."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from conceptpath.base.errors import BadFile
from conceptpath.base.files import read_lines
from conceptpath.base.hashing import text_hash
from conceptpath.base.prose import without_list_mark
from conceptpath.base.tables import SEPARATORS
from conceptpath.graph.tables import strings
from conceptpath.graph.terms import literal

SLURS = Path(__file__).with_name("blocklist.txt")


class Blocklist:
    """Blocks a concept that holds a listed word or phrase as whole words, or its plural in -s."""

    def __init__(self, files: Sequence[Path]) -> None:
        terms = {tuple(_words(term)) for file in (SLURS, *files) for term in _read_terms(file)} - {()}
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


def _read_terms(path: Path) -> Iterator[str]:
    for number, line in enumerate(read_lines(path), 1):
        term = without_list_mark(re.split(r"(?:^|\s)#", line)[0]).strip().strip(f'"\u201c\u201d {SEPARATORS}')
        # Several cells could be several terms, or a term and a remark.
        if any(separator in term for separator in SEPARATORS):
            raise BadFile(path, "expected one word or phrase per line. Start a remark with #.", number)
        yield literal(term)


def _words(name: str) -> list[str]:
    return name.replace("-", " ").replace("'", " ").split()
