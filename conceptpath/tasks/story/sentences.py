"""Plain text into stories and sentences."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from sentencex import segment

from conceptpath.base.errors import BadRecord
from conceptpath.base.prose import LIST_MARK, SENTENCE_END, is_heading, may_be_title, without_list_mark

NARROWEST_WRAP = 50


def paragraphs(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each after its first line's number. A lone line with no full stop is the title of the next, if there is one."""
    runs = groupby(enumerate(lines, 1), lambda line: line[1].isspace() or is_heading(line[1]))
    found = [list(run) for gap, run in runs if not gap]
    lone = [len(run) == 1 and may_be_title(run[0][1]) for run in found]
    for run, (this, following) in zip(found, pairwise([*lone, True]), strict=True):
        if following or not this:
            yield run[0][0], "".join(line for _, line in run)


def may_be_several(paragraph: str) -> bool:
    """Whether most of its lines, and at least two, could be whole stories."""
    lines = [without_list_mark(line).strip() for line in paragraph.splitlines()]
    whole = sum(bool(SENTENCE_END.search(line)) and len(_at_stops(line)) > 1 for line in lines)
    return whole > max(1, len(lines) / 2)


def split_sentences(text: str) -> list[str]:
    """At full stops and the like, and at line ends that were typed. In a text with no full stop, at every line end."""
    every = text.splitlines(keepends=True)
    start, _ = next(paragraphs(every), (1, ""))
    lines = [line.strip() for line in every[start - 1 :] if line.strip() and not is_heading(line)]
    listed = bool(lines and LIST_MARK.match(lines[0])) or sum(bool(LIST_MARK.match(line)) for line in lines) > 1
    if all(map(may_be_title, lines)):
        return list(map(without_list_mark, lines))
    width, pieces = max(NARROWEST_WRAP, *map(len, lines)), list[list[str]]()
    capitals = not lines[0][0].islower()
    for before, line in pairwise(["", *lines]):
        may_end = (before[-1:].isalnum() or SENTENCE_END.search(before)) and (line[0].isupper() or not capitals)
        # Had the line been wrapped, the next word would not have fitted on it.
        typed = may_end and len(before) + 1 + len(line.split()[0]) < width
        marked = listed and LIST_MARK.match(line)
        titled = capitals and before is lines[0] and not LIST_MARK.match(before) and may_be_title(before)
        if titled and (typed or marked):
            raise BadRecord("the first line could be a title or a sentence. Start it with #, or end it with a stop.")
        if not pieces or typed or marked:
            pieces.append([])
        pieces[-1] += (without_list_mark(line) if listed else line).split()
    return [sentence for words in pieces for sentence in _at_stops(" ".join(words))]


def _at_stops(text: str) -> list[str]:
    return [sentence.strip() for sentence in segment("en", text) if sentence.strip()]
