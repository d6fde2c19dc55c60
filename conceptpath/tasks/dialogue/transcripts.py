"""Plain transcripts: `Name: text` lines, then `Hypothesis:` lines, each with an optional `Entailed:` line."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from conceptpath.base.errors import BadRecord, reading
from conceptpath.base.prose import SENTENCE_END, is_heading, may_be_title, without_list_mark
from conceptpath.base.records import Record

TIME = r"\d{1,2}(?::\d\d){1,2}(?:[.,]\d{1,3})?(?:[ ]?[ap]m)?"
SPOKEN = re.compile(
    rf"""(?:[\[(]?{TIME}[\])]?[\s-]{{1,4}})?
    \**(?P<name>[^\W_][\w.'\u2019-]{{0,30}}(?:[ ][\w.'\u2019&\#-]{{1,30}}){{0,3}})\**
    (?:[ ]?[\[(]{TIME}[\])]|[ ]?(?P<aside>[\[(][^\])]{{1,60}}[\])]))?
    [ ]?(?:(?!(?<=\d):\d|://)[:\uff1a]\**|\t)  # Not the colon of a time or a URL.
    (?P<text>.*)""",
    re.S | re.X | re.I,
)
HYPOTHESIS, LABEL_NAMES = "hypothesis", ("entailed", "entailment", "label")


class _Entry(NamedTuple):
    line: int
    name: str
    words: list[str]


def read_transcript(lines: Iterable[str], file: object = None) -> Iterator[tuple[int, Record]]:
    """A record for each hypothesis, or for a dialogue that has none."""
    turns: list[Record] = []
    asked: list[tuple[int, Record]] = []
    number = 0
    for number, name, words in _entries(lines, file):
        if name.casefold() == HYPOTHESIS:
            asked.append((number, {"dialogue": turns, "hypothesis": " ".join(words)}))
        elif asked and name.casefold() in LABEL_NAMES:
            asked[-1][1]["label"] = " ".join(words)
        else:
            if asked:
                yield from asked
                turns, asked = [], []
            turns.append({"speaker": name, "text": " ".join(words)})
    yield from asked or ([(number, {"dialogue": turns})] if turns else [])


def turns_of(transcript: str) -> list[Record]:
    return [{"speaker": name, "text": " ".join(words)} for _, name, words in _entries(transcript.splitlines(), None)]


def _entries(lines: Iterable[str], file: object) -> list[_Entry]:
    """A line that names no speaker, or is indented, goes on from the one before. Between dialogues it is a title."""
    entries: list[_Entry] = []
    margin, after_gap = 0, False
    for number, line in enumerate(lines, 1):
        indent, line = len(line) - len(line.lstrip()), unicodedata.normalize("NFC", line.strip())
        spoken = SPOKEN.fullmatch(without_list_mark(line.replace("\xa0", " ")))
        if not line or is_heading(line):
            after_gap = True
            continue
        if spoken and not (entries and indent > margin and line[0].islower() and entries[-1].name[0].isupper()):
            entries.append(_Entry(number, spoken["name"], f"{spoken['aside'] or ''} {spoken['text']}".split()))
            margin = indent
        elif entries and not _has_ended(entries[-1], after_gap, line):
            entries[-1].words.extend(line.split())
        elif ":" in line or not may_be_title(line):
            with reading(file, number):
                raise BadRecord("a dialogue starts with `Name: text`. Name the speaker, or start a title with #.")
        after_gap = False
    return entries


def _has_ended(last: _Entry, after_gap: bool, line: str) -> bool:
    """Whether the dialogue is over, so that `line`, which names no speaker, cannot belong to it."""
    if not last.words or last.name.casefold() not in (HYPOTHESIS, *LABEL_NAMES):
        return False
    complete = SENTENCE_END.search(last.words[-1]) and may_be_title(line)
    return after_gap or last.name.casefold() != HYPOTHESIS or bool(complete)
