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
from conceptpath.graph.word_lists import SLURS, Phrases, holds_slur, words_of


class Blocklist:
    """Blocks a concept that holds a slur or a listed word or phrase as whole words, or its plural."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._terms = Phrases(term for file in files for term in _read_terms(file))
        self.digest = f"{text_hash(str(sorted(SLURS.listed | self._terms.listed))):016x}"

    def blocks(self, names: pa.Array) -> NDArray[np.bool_]:
        return np.fromiter(map(self._blocks, map(words_of, strings(names))), bool, len(names))

    def _blocks(self, words: Sequence[str]) -> bool:
        return holds_slur(words) or self._terms.found_in(words)


def _read_terms(path: Path) -> Iterator[str]:
    for number, line in enumerate(read_lines(path), 1):
        term = without_list_mark(re.split(r"(?:^|\s)#", line)[0]).strip().strip(f'"\u201c\u201d {SEPARATORS}')
        # Several cells could be several terms, or a term and a remark.
        if any(separator in term for separator in SEPARATORS):
            raise BadFile(path, "expected one word or phrase per line. Start a remark with #.", number)
        yield literal(term)
