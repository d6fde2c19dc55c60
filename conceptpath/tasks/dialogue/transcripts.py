"""Transcripts: `Name: text` lines, a chat's copied text or captions, then `Hypothesis:` and `Entailed:` lines.

Every line ends up in a turn or among the skipped ones. One that could be either of two people's is refused.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from conceptpath.base.errors import BadRecord, Place, named_place, quoted, reading
from conceptpath.base.prose import SENTENCE_END, is_heading, may_be_title
from conceptpath.base.records import Record
from conceptpath.base.tables import FENCE
from conceptpath.tasks.dialogue import captions, labels

HYPOTHESIS, LABEL_NAMES = "hypothesis", ("entailed", "entailment", "label")
_ASKING = re.compile(r"\W*hypothesis\W*:", re.I)
_DIRECTION_MARKS = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_ABBREVIATION = re.compile(r"\W*(?:(?i:mrs?|ms|dr|prof|st|mt|[js]r|vs|inc|ltd|co|no|dept|etc)|[A-Z]|(?:\w\.)+\w)\.")
_UNFINISHED = re.compile(r"the|a|an|of|my|your|our|their|his|and|or")


class _Line(NamedTuple):
    place: Place
    indent: int
    after_gap: bool
    whole: str
    text: str
    """Without its list mark and time stamp."""
    stamp: str | None
    label: labels.Labelled | None


@dataclass
class _Entry:
    line: _Line
    name: str
    words: list[str]

    @property
    def is_turn(self) -> bool:
        return self.name.casefold() not in (HYPOTHESIS, *LABEL_NAMES)


@dataclass
class Transcript:
    """One dialogue."""

    turns: list[_Entry] = field(default_factory=list)
    notes: list[_Entry] = field(default_factory=list)
    """Its hypotheses and their labels."""
    skipped: list[str] = field(default_factory=list)

    def spoken(self) -> list[Record]:
        return [{"speaker": turn.name, "text": " ".join(turn.words)} for turn in self.turns]


def read_transcript(lines: Iterable[str], file: object = None) -> Iterator[tuple[Place, Record]]:
    """A record for each hypothesis, or for a dialogue that has none."""
    for transcript in _Reader(lines, file).transcripts():
        asked: list[tuple[Place, Record]] = []
        dialogue = {"dialogue": transcript.spoken(), "skipped": transcript.skipped}
        for note in transcript.notes:
            is_hypothesis = note.name.casefold() == HYPOTHESIS
            if is_hypothesis or not asked:
                asked.append((note.line.place, dialogue.copy()))
            asked[-1][1]["hypothesis" if is_hypothesis else "label"] = " ".join(note.words)
        yield from asked or [(transcript.turns[-1].line.place, dialogue)]


def turns_of(text: str) -> tuple[list[Record], list[str]]:
    """Of one dialogue whose hypothesis is given apart: its turns, and the lines that are none."""
    first, *others = _Reader(text.splitlines(), None).transcripts() or [Transcript()]
    if others and first.turns:
        place = named_place((others[0].turns or others[0].notes)[0].line.place)
        raise BadRecord(f"dialogue, {place}: a second dialogue starts here, after a hypothesis. Give one at a time.")
    parts = [first, *others]
    notes = [f"{note.name}: {' '.join(note.words)}" for part in parts for note in part.notes]
    turns = [turn for part in parts for turn in part.spoken()]
    return turns, [*(line for part in parts for line in part.skipped), *notes]


class _Reader:
    def __init__(self, lines: Iterable[str], file: object) -> None:
        self._file = file
        with reading(file, None):
            self._lines = _parsed(_placed(list(lines)))
        found = [line.label for line in self._lines if line.label and line.label.kind != "prose"]
        self._uses = Counter(label.name.casefold() for label in found)
        self._names = {label.name.casefold() for label in found if label.kind == "name"}
        # `Meeting 10:30` above `Name: text` lines is a title.
        headers = sum(bool(line and _header(line, following)) for line, following in pairwise([*self._lines, None]))
        self._has_headers = headers > sum(label.name.casefold() not in (HYPOTHESIS, *LABEL_NAMES) for label in found)
        self._entries: list[_Entry] = []
        self._skipped: dict[int, list[str]] = {}
        """By the number of entries before them."""
        self._layout: str | None = None
        """How this dialogue's first turn was marked: `named`, `dated`, or by a `header` that may be `set off`."""

    def transcripts(self) -> list[Transcript]:
        for line, following in pairwise([*self._lines, None]):
            assert line
            self._read(line, following)
        found = [Transcript()]
        for number, entry in enumerate(self._entries):
            if entry.is_turn and found[-1].notes:
                found.append(Transcript())
            found[-1].skipped += self._skipped.get(number, [])
            (found[-1].turns if entry.is_turn else found[-1].notes).append(entry)
        found[-1].skipped += self._skipped.get(len(self._entries), [])
        return found if self._entries else []

    def _read(self, line: _Line, following: _Line | None) -> None:
        last = self._entries[-1] if self._entries else None
        if FENCE.fullmatch(line.whole) or (is_heading(line.whole) and self._layout in (None, "named")):
            self._skip(line)
        elif line.label and not (entry := _Entry(line, line.label.name, line.label.text.split())).is_turn:
            self._entries.append(entry)
            self._layout = None
        elif self._starts_turn(line, following):
            pass
        elif self._layout in ("header", "set off") and line.stamp and not line.text:
            pass  # The time of one more message.
        elif line.stamp == "dated" and (self._layout == "dated" or not last):
            self._skip(line)  # The chat's own notice, such as who joined.
        elif last and (last.is_turn or _goes_on(last, line, following)):
            self._check_not_a_turn(line, last)
            last.words += (line.text if line.stamp and line.whole[0] in "[(" else line.whole).split()
        elif _is_title(line):
            self._skip(line)
        else:
            self._refuse(line, "a dialogue starts with `Name: text`. Name the speaker, or start a title with #.")

    def _starts_turn(self, line: _Line, following: _Line | None) -> bool:
        """In a chat that stamps every message, a line with no stamp is more of the message, whatever it looks like."""
        name, text, layout = None, "", self._layout
        if self._has_headers and layout not in ("named", "dated") and (header := _header(line, following)):
            if header[1] or layout != "set off":
                name, layout = header[0], layout or ("set off" if header[1] else "header")
        elif line.label and line.stamp == "dated":
            if line.label.kind != "prose" or line.label.name.casefold() in self._names:
                name, text, layout = line.label.name, line.label.text, layout or "dated"
        elif line.label and layout in (None, "named") and self._is_speaker(line, line.label):
            name, text, layout = line.label.name, line.label.text, "named"
        if name:
            self._entries.append(_Entry(line, name, text.split()))
            self._layout = layout
        return bool(name)

    def _is_speaker(self, line: _Line, label: labels.Labelled) -> bool:
        last = self._entries[-1] if self._entries else None
        if label.kind == "prose":
            return label.name.casefold() in self._names
        if not last or line.stamp or self._uses[label.name.casefold()] > 1:
            return True
        if line.indent > last.line.indent:
            return label.kind == "name" and not (label.name[0].islower() and last.name[0].isupper())
        if label.name[0].islower() and last.name[0].isupper() and last.words and _UNFINISHED.fullmatch(last.words[-1]):
            return False
        if label.kind == "unsure":
            self._refuse(line, f"{quoted(label.name)} could be a speaker. Put a name in **stars**, or indent the line.")
        return True

    def _check_not_a_turn(self, line: _Line, last: _Entry) -> None:
        name = labels.dashed_name(line.text) if self._layout == "named" and line.indent <= last.line.indent else None
        has_ended = last.words and SENTENCE_END.search(last.words[-1])
        if name and (name.casefold() in self._names or (has_ended and name.istitle() and ";" not in line.text)):
            self._refuse(line, f"{quoted(name)} could be a speaker. Put a colon after a name, or indent the line.")

    def _skip(self, line: _Line) -> None:
        self._skipped.setdefault(len(self._entries), []).append(line.whole)

    def _refuse(self, line: _Line, cause: str) -> None:
        with reading(self._file, line.place):
            raise BadRecord(cause if self._file else f"dialogue, {named_place(line.place)}: {cause}")


def _placed(lines: list[str]) -> list[tuple[Place, str]]:
    numbered: list[tuple[Place, str]] = list(enumerate(lines, 1))
    if not captions.are_captions(lines):
        return numbered
    end = next((at for at, line in enumerate(lines) if _ASKING.match(line)), len(lines))
    return [*captions.spoken_lines(lines[:end]), *numbered[end:]]


def _parsed(lines: list[tuple[Place, str]]) -> list[_Line]:
    parsed, after_gap = [], False
    for place, typed in lines:
        typed = re.sub("[\xa0\u202f]", " ", _DIRECTION_MARKS.sub("", unicodedata.normalize("NFC", typed)))
        if whole := typed.strip():
            text, stamp = labels.without_stamp(whole)
            indent = len(typed) - len(typed.lstrip())
            parsed.append(_Line(place, indent, after_gap, whole, text, stamp, labels.labelled(text)))
        after_gap = not whole or is_heading(whole)
    return parsed


def _header(line: _Line, following: _Line | None) -> tuple[str, bool] | None:
    """The name on a line of its own, with the time after it, before it or on the next line."""
    if line.stamp or (following and following.stamp and not following.text and following.indent > line.indent):
        is_name = line.text[:1].isalpha() and not line.label and may_be_title(line.text)
        is_bracketed = not line.stamp or line.whole[0] == "["
        is_name = is_name and is_bracketed and (not line.stamp or line.text.istitle()) and len(line.text) <= 60
        return (line.text, True) if is_name and labels.kind_of_label(line.text) == "name" else None
    return labels.header(line.whole)


def _goes_on(note: _Entry, line: _Line, following: _Line | None) -> bool:
    """Whether a line that names nobody is more of a hypothesis, rather than the title of the next dialogue."""
    if not note.words:
        return True
    if line.after_gap or note.name.casefold() != HYPOTHESIS:
        return False
    has_ended = SENTENCE_END.search(note.words[-1]) and not _ABBREVIATION.fullmatch(note.words[-1])
    turn_follows = following and not (following.label and following.label.name.casefold() in (HYPOTHESIS, *LABEL_NAMES))
    return not (has_ended and turn_follows and _is_title(line))


def _is_title(line: _Line) -> bool:
    """Or a field above a dialogue, such as `Date: 3 May`."""
    if line.label:
        return labels.is_front_matter(line.label.name)
    return may_be_title(line.whole) and not line.whole[0].islower() and not labels.reads_as_speech(line.whole)
