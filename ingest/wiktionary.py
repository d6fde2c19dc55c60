"""The reader for glossaries, which gives one gloss per English term: Wiktionary from kaikki.org, or a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from conceptpath.base.errors import BadFile
from conceptpath.base.progress import progress
from conceptpath.base.records import Record, read_jsonl
from conceptpath.base.tables import is_table, read_table
from conceptpath.graph.terms import MAX_LENGTH, literal

OUTDATED = frozenset({"obsolete", "archaic"})
COLUMNS = {"word": ["term", "concept"], "gloss": ["definition", "meaning"]}
OUTDATED_LABEL = re.compile(rf"\([^)]*\b(?:{'|'.join(OUTDATED)})\b")


class Sense(NamedTuple):
    capitalised: bool
    text: str
    points: bool
    """The text is another term, whose gloss this one shares."""


def read_glosses(path: Path) -> pa.Table:
    senses: defaultdict[str, list[Sense]] = defaultdict(list)
    with progress(f"Reading {path.name}", path.stat().st_size) as advance:
        for line, entry in _table_entries(path) if is_table(path) else read_jsonl(path, advance):
            if "redirect" in entry:
                continue
            try:
                word = entry["word"]
                if (entry.get("lang_code") or entry.get("lang") or "en").strip().lower() in ("en", "english"):
                    senses[literal(word)] += _senses(word, entry.get("senses") or [])
            except (KeyError, TypeError, AttributeError):
                cause = 'expected a wiktextract entry, with a "word" and "senses" that hold lists of "glosses".'
                raise BadFile(path, cause, line) from None
    glosses = {term: _gloss(term, senses, ()) for term in sorted(senses) if 0 < len(term) <= MAX_LENGTH}
    terms = [term for term, gloss in glosses.items() if gloss]
    if not terms:
        raise BadFile(path, "the file holds no English gloss.")
    return pa.table({"term": terms, "text": [glosses[term] for term in terms]})


def _table_entries(path: Path) -> Iterator[tuple[int, Record]]:
    for line, (word, gloss) in read_table(path, COLUMNS, 2):
        if not 0 < len(word) <= MAX_LENGTH:
            raise BadFile(path, f"the word is empty, or longer than {MAX_LENGTH} characters.", line)
        yield line, {"word": word.lower(), "senses": [{"glosses": [gloss.rstrip(":")]}]}


def _senses(word: str, senses: list[Record]) -> Iterator[Sense]:
    """An entry's current senses, up to the first that has a gloss of its own."""
    capitalised = word != word.lower()
    for sense in senses:
        raw = sense.get("raw_glosses")
        if not OUTDATED.isdisjoint(sense.get("tags", ())) or (raw and OUTDATED_LABEL.match(raw[0])):
            continue
        if targets := sense.get("form_of") or sense.get("alt_of"):
            yield Sense(capitalised, literal(targets[0]["word"]), points=True)
            continue
        # A subsense repeats its heading first. Adding to a list refuses a bare string.
        for gloss in [] + sense.get("glosses", []):  # noqa: RUF005
            if (text := " ".join(gloss.split())) and not text.endswith(":"):
                yield Sense(capitalised, text, points=False)
                return


def _gloss(term: str, senses: dict[str, list[Sense]], visited: tuple[str, ...]) -> str | None:
    if term in visited or len(visited) > 4:
        return None
    # `polish` before `Polish`, whichever the file lists first.
    for sense in sorted(senses.get(term, ()), key=attrgetter("capitalised")):
        if gloss := _gloss(sense.text, senses, (*visited, term)) if sense.points else sense.text:
            return gloss
    return None
