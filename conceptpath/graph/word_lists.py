"""Lists of words and phrases, matched as whole words."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

words_of = re.compile(r"[^\s'\"\u201c\u201d.,;:!?()/-]+").findall


def with_plurals(words: Iterable[str]) -> frozenset[str]:
    return frozenset(form for word in words for form in (word, _plural(word)))


def _plural(word: str) -> str:
    if word.endswith("man") and word not in ("human", "german", "roman"):
        return f"{word[:-3]}men"
    if re.search(r"[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("s", "sh", "rch", "tch", "x")) else f"{word}s"


class Phrases:
    """Finds a listed word or phrase, or its plural, among the words of a literal name."""

    def __init__(self, terms: Iterable[str]) -> None:
        self.listed = {tuple(words_of(term)) for term in terms} - {()}
        self._forms = {(*first, form) for *first, last in self.listed for form in (last, f"{last}s", _plural(last))}
        self.first_words = frozenset(form[0] for form in self._forms)
        self._sizes = {len(term) for term in self.listed}

    def found_in(self, words: Sequence[str]) -> bool:
        return not self.first_words.isdisjoint(words) and any(self._covered(words))

    def _covered(self, words: Sequence[str]) -> list[bool]:
        """For each word, whether it is part of a listed phrase."""
        inside = [False] * len(words)
        for at in range(len(words)):
            for size in self._sizes:
                if at + size <= len(words) and tuple(words[at : at + size]) in self._forms:
                    inside[at : at + size] = [True] * size
        return inside

    def without(self, words: Sequence[str]) -> Sequence[str]:
        """The words, with each one of a listed phrase blanked."""
        if self.first_words.isdisjoint(words):
            return words
        return ["" if inside else word for word, inside in zip(words, self._covered(words), strict=True)]


_LINES = [line for line in Path(__file__).with_name("slurs.txt").read_text("utf-8").splitlines() if line[0] != "#"]
SLURS = Phrases(line for line in _LINES if line[0] != "!")
_NO_SLURS = Phrases(line for line in _LINES if line[0] == "!")


def holds_slur(words: Sequence[str]) -> bool:
    return SLURS.found_in(words) and SLURS.found_in(_NO_SLURS.without(words))
