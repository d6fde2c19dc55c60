"""Plain text into stories and sentences."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from conceptpath.base.errors import BadRecord
from conceptpath.base.prose import LIST_MARK, SENTENCE_END, is_heading, may_be_title, without_list_mark

ABBREVIATION = re.compile(r"\W*(?:(?i:mrs?|ms|dr|prof|st|mt|jr|sr|vs|e\.g|i\.e)|[A-HJ-Z])\.")
# These end a sentence only before a capital: `"Stop!" she said`, `at 5 p.m. today`.
UNSURE_END = re.compile(r"(?:\.\w\.|etc\.|\.\.|[\u2026\"'\u2019\u201d)])$")
NARROWEST_WRAP = 50


def paragraphs(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each after its first line's number. A lone line with no full stop is the title of the next, if there is one."""
    runs = groupby(enumerate(lines, 1), lambda line: line[1].isspace() or is_heading(line[1]))
    found = [list(run) for gap, run in runs if not gap]
    lone = [len(run) == 1 and may_be_title(run[0][1]) for run in found]
    for run, (this, following) in zip(found, pairwise([*lone, True]), strict=True):
        if following or not this:
            yield run[0][0], "".join(line for _, line in run)


def split_sentences(text: str) -> list[str]:
    """At full stops and the like, and at line ends that were typed. In a text with no full stop, at every line end."""
    lines = [line.strip() for line in text.splitlines() if line.strip() and not is_heading(line)]
    listed = bool(lines and LIST_MARK.match(lines[0])) or sum(bool(LIST_MARK.match(line)) for line in lines) > 1
    if all(map(may_be_title, lines)):
        return list(map(without_list_mark, lines))
    width, pieces = max(NARROWEST_WRAP, *map(len, lines)), list[list[str]]()
    for before, line in pairwise(["", *lines]):
        # Had the line been wrapped, the next word would not have fitted on it.
        typed = before[-1:].isalnum() and line[0].isupper() and len(before) + 1 + len(line.split()[0]) < width
        marked = listed and LIST_MARK.match(line)
        if before is lines[0] and (typed or marked) and not LIST_MARK.match(before) and may_be_title(before):
            raise BadRecord("the first line could be a title or a sentence. Start it with #, or end it with a stop.")
        if not pieces or typed or marked:
            pieces.append([])
        pieces[-1] += (without_list_mark(line) if listed else line).split()
    return [sentence for words in pieces for sentence in _at_stops(words)]


def _at_stops(words: list[str]) -> Iterator[str]:
    start = 0
    for end, word in enumerate(words, 1):
        closes = SENTENCE_END.search(word) and not ABBREVIATION.fullmatch(word)
        if end == len(words) or (closes and not (UNSURE_END.search(word) and words[end][0].islower())):
            yield " ".join(words[start:end])
            start = end
