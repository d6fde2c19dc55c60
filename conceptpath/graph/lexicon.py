"""What is known of single English words: their parts of speech and inflections, and the lists in lexicon.txt."""

import gzip
import re
from bisect import bisect_left
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

REMEMBERED = 1 << 15
_SINGULAR_ENDINGS = ("ss", "us", "is", "'s", "ics")


class Word(NamedTuple):
    """The base form that a word has as each part of speech, or "" where it cannot be one."""

    noun: str
    verb: str
    adj: str
    adv: str


@cache
def listed(section: str) -> frozenset[str]:
    return frozenset(entry.replace("_", " ") for entry in _sections()[section].split())


def objects(verb: str) -> frozenset[str]:
    """The objects that make a verb of a word such as `water`. Most words have none listed."""
    return _objects().get(verb, frozenset())


@lru_cache(REMEMBERED)
def look_up(word: str) -> Word:
    bases = dict.fromkeys(Word._fields, "")
    for part, spellings in _rows("lemma_lu", word):
        if part in bases:
            options = spellings.split("/")
            # `glasses` is listed as itself and as a plural; `saw` as itself and as a past tense.
            plural = part == "noun" and word.endswith("s")
            bases[part] = min(options, key=lambda base: (base == word) == plural)
    return Word(**bases)


def is_name(word: str) -> bool:
    return word in listed("names") or (not any(look_up(word)) and bool(_rows("lemma_lu", word.capitalize())))


def is_plural(word: str) -> bool:
    if word in listed("plural"):
        return True
    if word in listed("singular") or word in listed("count") or word in listed("mass"):
        return False
    if (singular := look_up(word).noun) and singular != word:
        return True
    if singular and has_plural(singular):
        return False
    return len(word) > 3 and word.endswith("s") and not word.endswith(_SINGULAR_ENDINGS) and not is_name(word)


def has_plural(noun: str) -> bool:
    return plural(noun) != noun


def plural(noun: str) -> str:
    spellings = (forms[0] for part, *forms in _rows("infl_lu", noun) if part == "noun" and forms[0] != noun)
    return next((form for form in next(spellings, "").split("/") if form and form != noun), noun)


def present_participle(verb: str) -> str:
    return "being" if verb == "be" else _verb_form(verb, 2) or re.sub(r"(?<=[^eoy])e$", "", verb) + "ing"


def past_participle(verb: str) -> str:
    return _verb_form(verb, 1) or _verb_form(verb, 0) or verb.removesuffix("e") + "ed"


def third_person(verb: str) -> str:
    return {"be": "is", "have": "has"}.get(verb) or _verb_form(verb, 3) or verb + "s"


def _verb_form(verb: str, column: int) -> str:
    """The columns are the past tense, the past participle where it differs, the -ing form and the -s form."""
    return next((forms[column].partition("/")[0] for part, *forms in _rows("infl_lu", verb) if part == "verb"), "")


def _rows(table: str, word: str) -> list[list[str]]:
    lines, start = _table(table), word.encode(errors="replace") + b","
    first = bisect_left(lines, start)
    return [line.decode().split(",")[1:] for line in lines[first : first + 5] if line.startswith(start)]


@cache
def _table(name: str) -> list[bytes]:
    # Searched as sorted lines: lemminflect's own loader takes over ten times as long to parse them all.
    package = find_spec("lemminflect")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("lemminflect is missing. Install conceptpath again.", name="lemminflect")
    packed = Path(package.origin).with_name("resources") / f"{name}.csv.gz"
    return sorted(gzip.decompress(packed.read_bytes()).splitlines())


@cache
def _objects() -> dict[str, frozenset[str]]:
    entries = re.findall(r"^(\w+):(.*(?:\n .*)*)", _sections()["objects"], re.MULTILINE)
    return {verb: frozenset(nouns.split()) for verb, nouns in entries}


@cache
def _sections() -> dict[str, str]:
    text = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    return dict(re.findall(r"^\[(\w+)\].*\n([^\[]*)", text, re.MULTILINE))
