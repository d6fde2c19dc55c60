"""The reader for glossaries, which gives one gloss per English term: Wiktionary from kaikki.org, or a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from conceptpath.base.errors import BadFile
from conceptpath.base.progress import progress
from conceptpath.base.records import Record, read_jsonl
from conceptpath.base.tables import is_table, read_table
from conceptpath.graph.tables import GraphTables
from conceptpath.graph.terms import MAX_LENGTH, literal
from conceptpath.ingest.senses import Case, Chooser, Neighbourhoods, Sense

COLUMNS = {"word": ["term", "concept"], "gloss": ["definition", "meaning"]}
SCHEMA = pa.schema({"term": pa.string(), "text": pa.string()})
# How many senses of an entry are weighed, for a concept of the graph and for any other word.
MAX_SENSES, FIRST_SENSES = 12, 2

UNUSABLE = frozenset({"obsolete", "archaic", "slur"})
UNUSUAL = frozenset(
    {"slang", "dated", "rare", "dialectal", "dialect", "historical", "nonstandard", "humorous", "poetic"}
    | {"derogatory", "offensive", "vulgar", "pejorative", "euphemistic", "heraldry", "uncommon"}
)
# Any other label names a field or a region.
GRAMMAR = frozenset(
    {"countable", "uncountable", "transitive", "intransitive", "ambitransitive", "ergative", "reflexive", "comparable"}
    | {"plural", "singular", "usually", "often", "chiefly", "also", "only", "not", "and", "or", "in", "the", "of", "a"}
)
UNUSUAL_COST, SPECIALIST_COST = 0.9, 0.25


def read_glosses(path: Path, tables: GraphTables | None = None) -> pa.Table:
    """Each term's gloss. For a concept of `tables`, it is the sense that fits the concept's edges."""
    graph = Neighbourhoods(tables) if tables else None
    senses: defaultdict[str, list[Sense]] = defaultdict(list)
    with progress(f"Reading {path.name}", path.stat().st_size) as advance:
        for line, entry in _table_entries(path) if is_table(path) else read_jsonl(path, advance):
            if "redirect" in entry:
                continue
            try:
                word = entry["word"]
                if (entry.get("lang_code") or entry.get("lang") or "en").strip().lower() in ("en", "english"):
                    term = literal(word)
                    senses[term] += _senses(entry, line, MAX_SENSES if graph and term in graph.ids else FIRST_SENSES)
            except (KeyError, TypeError, AttributeError):
                cause = 'expected a wiktextract entry, with a "word" and "senses" that hold lists of "glosses".'
                raise BadFile(path, cause, line) from None
    # A table is its author's own choice of senses.
    gloss_of = (lambda term: senses[term][0].text) if is_table(path) else Chooser(senses, graph).gloss
    glosses = {term: gloss_of(term) for term in sorted(senses) if senses[term] and 0 < len(term) <= MAX_LENGTH}
    terms = [term for term, gloss in glosses.items() if gloss]
    if not any(not sense.points for found in senses.values() for sense in found):
        raise BadFile(path, "the file holds no English gloss.")
    return pa.table({"term": terms, "text": [glosses[term] for term in terms]}, SCHEMA)


def _table_entries(path: Path) -> Iterator[tuple[int, Record]]:
    for line, (word, gloss) in read_table(path, COLUMNS, 2):
        if not 0 < len(word) <= MAX_LENGTH:
            raise BadFile(path, f"the word is empty, or longer than {MAX_LENGTH} characters.", line)
        yield line, {"word": word.lower(), "senses": [{"glosses": [gloss.rstrip(":")]}]}


def _senses(entry: Record, number: int, limit: int) -> list[Sense]:
    """An entry's first current senses."""
    word, part = entry["word"], entry.get("pos", "")
    case = Case.LOWER if word == word.lower() else Case.UPPER if word.isupper() else Case.TITLE
    part = "noun" if part == "name" else part
    found: list[Sense] = []
    for sense in entry.get("senses") or []:
        raw = sense.get("raw_glosses")
        label = raw[0].partition(")")[0] if raw and raw[0].startswith("(") else ""
        rarity = _rarity(label, *sense.get("tags", ()))
        if rarity is None:
            continue
        if targets := sense.get("form_of") or sense.get("alt_of"):
            found.append(Sense(literal(targets[0]["word"]), True, part, case, number, len(found), rarity))
        elif text := _text(sense):
            found.append(Sense(text, False, part, case, number, len(found), rarity))
        if len(found) == limit:
            break
    return found


def _text(sense: Record) -> str | None:
    # A subsense repeats its heading first. Adding to a list refuses a bare string.
    for gloss in [] + sense.get("glosses", []):  # noqa: RUF005
        if (text := " ".join(gloss.split())) and not text.endswith(":"):
            return text
    return None


@lru_cache(1 << 14)
def _rarity(label: str, *tags: str) -> float | None:
    """What a sense's labels take from its score, or None if it is never a gloss."""
    labelled = set(re.findall(r"\w+", label.lower()))
    words = labelled.union(tags)
    if not UNUSABLE.isdisjoint(words):
        return None
    if not UNUSUAL.isdisjoint(words):
        return UNUSUAL_COST
    return SPECIALIST_COST if labelled - GRAMMAR else 0.0
