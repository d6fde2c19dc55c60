"""WebVTT and SRT captions, as the lines of a transcript."""

import re
from collections.abc import Iterator

import webvtt
from webvtt.errors import WebVTTError

from conceptpath.base.errors import BadRecord, first_line, quoted
from conceptpath.tasks.dialogue.labels import labelled

_OPENING = re.compile(r"\s*(?:(?P<vtt>WEBVTT)|\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->)")
_VOICE = re.compile(r"(?=<v[\s.])")
# Captions mark a change of speaker so, with or without a name.
_CHANGE = re.compile(r"(?:>>|-)\s*")


def are_captions(lines: list[str]) -> bool:
    return _OPENING.match("\n".join(lines[:20])) is not None


def spoken_lines(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each after the place of its cue."""
    text = "\n".join(line.rstrip() for line in lines).strip()
    try:
        cues = webvtt.from_string(text, format="vtt" if text.startswith("WEBVTT") else "srt")
    except WebVTTError as error:
        raise BadRecord(f"the captions are malformed: {first_line(error)}.") from None
    # The library passes over a bad block of WebVTT, and takes one of SRT for more of the cue before.
    stray = [issue.lines[0] for issue in cues.parse_issues if issue.lines]
    stray += [
        line for cue in cues.captions for line in cue.text.splitlines() if re.match(r"\d+:\d\d:\d\d[,.]\d+ *-", line)
    ]
    if stray:
        raise BadRecord(f"{quoted(stray[0])} is not in a cue. Start each cue with its two times, joined by -->.")
    for number, cue in enumerate(cues.captions, 1):
        for span in (webvtt.Caption(text=span.strip()) for span in _VOICE.split(cue.raw_text) if span.strip()):
            for line in [f"**{span.voice}**: {' '.join(span.text.split())}"] if span.voice else span.text.splitlines():
                yield f"cue {number:,}", _without_change_mark(line.strip(), number)


def _without_change_mark(line: str, cue: int) -> str:
    if not (mark := _CHANGE.match(line)):
        return line
    if not (label := labelled(line[mark.end() :])) or label.kind != "name":
        raise BadRecord(f"cue {cue:,} changes the speaker, and names nobody. Start {quoted(line)} with `Name:`.")
    return line[mark.end() :]
