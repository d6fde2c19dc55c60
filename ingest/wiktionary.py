"""The reader for glossaries, which gives one gloss per English term: Wiktionary from kaikki.org, or a table."""

import re
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from conceptpath.base.collector import uncollected
from conceptpath.base.errors import BadFile
from conceptpath.base.progress import progress
from conceptpath.base.records import Record, read_jsonl
from conceptpath.base.tables import is_table, read_table
from conceptpath.graph.tables import GraphTables
from conceptpath.graph.terms import MAX_LENGTH, literal
from conceptpath.ingest.senses import SPECIALIST_COST, UNUSUAL_COST, Case, Chooser, Neighbourhoods, Sense

COLUMNS = {"word": ["term", "concept"], "gloss": ["definition", "meaning"]}
# How many senses of an entry are weighed, for a concept of the graph and for any other word.
MAX_SENSES, FIRST_SENSES = 10, 2

HEADINGS = ("Senses relating", "Senses related", "Terms relating")
# Not every sense that only names another word is marked as one.
POINTER = re.compile(r"(?:[\w-]+ ){0,3}(?:[Ss]pelling|[Gg]erund|[Pp]lural|participle|[Ss]ynonym) of ([\w-]+)\.?")
# `The meat of this animal` means little without the sense before it.
REFERS_BACK = re.compile(r"\b(?:this|these|such an?|previous sense)\b|^An?y? similar")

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


def read_glosses(path: Path, tables: GraphTables | None = None) -> pa.Table:
    """Each term's gloss. For a concept of `tables`, it is the sense that fits the concept's edges."""
    with uncollected():
        glosses = _read_own_glossary(path) if is_table(path) else _read_wiktionary(path, tables)
    terms = sorted(term for term, gloss in glosses.items() if gloss)
    if not terms:
        raise BadFile(path, "the file holds no English gloss.")
    return pa.table({"term": terms, "text": [glosses[term] for term in terms]})


def _read_wiktionary(path: Path, tables: GraphTables | None) -> dict[str, str | None]:
    graph = Neighbourhoods(tables) if tables else None
    senses: defaultdict[str, list[Sense]] = defaultdict(list)
    with progress(f"Reading {path.name}", path.stat().st_size) as advance:
        for number, (line, entry) in enumerate(read_jsonl(path, advance)):
            if "redirect" in entry:
                continue
            try:
                word = entry["word"]
                if (entry.get("lang_code") or entry.get("lang") or "en").strip().lower() in ("en", "english"):
                    term = literal(word)
                    senses[term] += _senses(entry, number, MAX_SENSES if graph and term in graph.ids else FIRST_SENSES)
            except (KeyError, TypeError, AttributeError):
                cause = 'expected a wiktextract entry, with a "word" and "senses" that hold lists of "glosses".'
                raise BadFile(path, cause, line) from None
    chooser = Chooser(senses, graph)
    return {term: chooser.gloss(term) for term in senses if 0 < len(term) <= MAX_LENGTH}


def _read_own_glossary(path: Path) -> dict[str, str | None]:
    """A table is its author's own choice of senses, so a word's first gloss counts."""
    glosses: dict[str, str | None] = {}
    for line, (word, gloss) in read_table(path, COLUMNS, 2):
        if not 0 < len(word) <= MAX_LENGTH:
            raise BadFile(path, f"the word is empty, or longer than {MAX_LENGTH} characters.", line)
        if (term := literal(word)) and (text := " ".join(gloss.rstrip(":").split())):
            glosses.setdefault(term, text)
    return glosses


def _senses(entry: Record, number: int, limit: int) -> list[Sense]:
    """An entry's first current senses."""
    word, part = entry["word"], entry.get("pos", "")
    case = Case.LOWER if word == word.lower() else Case.UPPER if word.isupper() else Case.TITLE
    part = "noun" if part == "name" else part
    found: list[Sense] = []
    for sense in entry.get("senses") or []:
        raw = sense.get("raw_glosses")
        label = raw[0].partition(")")[0] if raw and raw[0].startswith("(") else ""
        tags = sense.get("tags", ())
        rarity = _rarity(label, *tags) if label or tags else 0.0
        if rarity is None:
            continue
        if targets := sense.get("form_of") or sense.get("alt_of"):
            found.append(Sense(literal(targets[0]["word"]), True, part, case, number, len(found), rarity))
        elif (text := _text(sense)) and not (found and found[-1].text == text):
            pointer = " of " in text and POINTER.fullmatch(text)
            text = literal(pointer[1]) if pointer else text
            rarity += UNUSUAL_COST if found and REFERS_BACK.search(text) else 0.0
            found.append(Sense(text, bool(pointer), part, case, number, len(found), rarity))
        if len(found) == limit:
            break
    return found


def _text(sense: Record) -> str | None:
    # A subsense repeats its heading first. Adding to a list refuses a bare string.
    for gloss in [] + sense.get("glosses", []):  # noqa: RUF005
        if (text := " ".join(gloss.split())) and not text.endswith((":", "senses.")) and not text.startswith(HEADINGS):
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
