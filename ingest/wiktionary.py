"""The reader for Wiktionary as kaikki.org publishes it: one gloss per English term."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from conceptpath.base.errors import BadFile
from conceptpath.base.jsonl import read_jsonl
from conceptpath.base.progress import progress
from conceptpath.graph.terms import MAX_LENGTH, literal

OUTDATED = frozenset({"obsolete", "archaic"})
LABELS = re.compile(r"\(([^)]*)\)")


class Sense(NamedTuple):
    capitalised: bool
    text: str
    points: bool
    """The text is another term, whose gloss this one shares."""


def read_glosses(path: Path) -> pa.Table:
    senses: defaultdict[str, list[Sense]] = defaultdict(list)
    with progress(f"Reading {path.name}", path.stat().st_size) as advance:
        for line, entry in read_jsonl(path, advance):
            if "redirect" in entry:
                continue
            try:
                word = entry["word"]
                if literal(entry.get("lang_code") or entry.get("lang") or "en") in ("en", "english"):
                    senses[literal(word)] += _senses(word, entry.get("senses") or [])
            except (KeyError, TypeError, AttributeError):
                cause = 'expected a wiktextract entry, with a "word" and "senses" that hold lists of "glosses".'
                raise BadFile(path, cause, line) from None
    glosses = {term: _gloss(term, senses, ()) for term in sorted(senses) if 0 < len(term) <= MAX_LENGTH}
    terms = [term for term, gloss in glosses.items() if gloss]
    if not terms:
        raise BadFile(path, "the file holds no English gloss.")
    return pa.table({"term": terms, "text": [glosses[term] for term in terms]})


def _senses(word: str, senses: list[dict[str, Any]]) -> Iterator[Sense]:
    """An entry's current senses, up to the first that has a gloss of its own."""
    capitalised = word != word.lower()
    for sense in senses:
        labels = LABELS.match((sense.get("raw_glosses") or [""])[0])
        if not OUTDATED.isdisjoint([*sense.get("tags", ()), *re.findall(r"\w+", labels[1] if labels else "")]):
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
    for sense in sorted(senses.get(term, ()), key=lambda sense: sense.capitalised):
        if gloss := _gloss(sense.text, senses, (*visited, term)) if sense.points else sense.text:
            return gloss
    return None
