"""Plain transcripts: `Name: text` lines, then `Hypothesis:` lines, each with an optional `Entailed:` line."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from conceptpath.base.errors import BadRecord, reading

# Up to four words and a colon that is not that of a time or a URL.
SPOKEN = re.compile(r"(?P<name>[^\W_][\w.'\u2019-]{0,30}(?: [\w.'\u2019-]{1,30}){0,3}) ?:(?!\d|//)(?P<text>.*)", re.S)
LABEL_NAMES = ("entailed", "entailment", "label")

Record = dict[str, Any]


def read_transcript(lines: Iterable[str], file: object = None) -> Iterator[tuple[int, Record]]:
    """A record for each hypothesis, or for a dialogue that has none. Blank lines mean nothing."""
    turns: list[Record] = []
    asked: list[tuple[int, Record]] = []
    number = 0
    for number, name, text in _entries(lines, file):
        if name.casefold() == "hypothesis":
            asked.append((number, {"dialogue": turns, "hypothesis": text}))
        elif asked and name.casefold() in LABEL_NAMES:
            asked[-1][1]["label"] = text
        else:
            if asked:
                yield from asked
                turns, asked = [], []
            turns.append({"speaker": name, "text": text})
    yield from asked or ([(number, {"dialogue": turns})] if turns else [])


def turns_of(transcript: str) -> list[Record]:
    return [{"speaker": name, "text": text} for _, name, text in _entries(transcript.splitlines(), None)]


def _entries(lines: Iterable[str], file: object) -> list[tuple[int, str, str]]:
    """A line that names no speaker goes on from the one before."""
    entries: list[tuple[int, str, list[str]]] = []
    for number, line in enumerate(lines, 1):
        if spoken := SPOKEN.fullmatch(line.strip()):
            entries.append((number, spoken["name"], spoken["text"].split()))
        elif entries:
            entries[-1][2].extend(line.split())
        elif line.strip():
            with reading(file, number):
                raise BadRecord("a transcript starts with a `Name: text` line. Remove any title or time stamps.")
    return [(number, name, " ".join(words)) for number, name, words in entries]
