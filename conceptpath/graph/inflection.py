"""What a name's spelling says about the word that it is a form of.

`terms.lemma` cuts deeper than this, and cannot change: stored graphs and the held-out split are keyed by it.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from conceptpath.graph.own_meanings import OWN_MEANINGS
from conceptpath.graph.terms import UNLISTED_PLURAL, lexicon

# Where the lexicon offers two bases, and the rarer one first.
BASES = {"does": "do", "leaves": "leaf", "putting": "put", "routed": "route", "routing": "route"}
INNER_HYPHEN = re.compile(r"(?<=\w)-(?=\w)")
ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
# In a shorter name the accent is most of what tells it from another: `rùm`, `niš`.
SHORTEST_FOLDED = 4
# British spellings, each with its American one.
RESPELLINGS = [
    (re.compile(british), american)
    for british, american in (
        (r"(?<=\w{3})our", "or"),
        (r"(?<=\w{3})([iy])s(?=e|ing|ation)", r"\1z"),
        (r"(cent|met|theat|lit|fib|calib|lust|somb|spect|sab)re", r"\1er"),
        (r"(?<=\w{3}e)ll(?=[eio])", "l"),
        (r"(def|off|lic|pret)ence", r"\1ense"),
        (r"(?<=\w{3}og)ue\b", ""),
        (r"[ao]e(?=[a-z]{4}|tus)", "e"),
        (r"gramme\b", "gram"),
        (r"grey", "gray"),
        (r"(?<=m)ou(?=l[dt]|stache)", "o"),
        (r"\btyre", "tire"),
        (r"aluminium", "aluminum"),
    )
]
# Each of those patterns holds one of these, which are far quicker to look for.
MAY_BE_BRITISH = re.compile(r"ou|[iy]s|re|ell|ence|gue|[ao]e|mme|nium")


class Bases(NamedTuple):
    singular: str
    """Without accents, hyphens or a plural: names that share this are always forms of each other."""
    verb: str
    """Also without the endings of verbs: `fishing` comes from `fish`, but need not mean it."""


def bases(name: str) -> Bases:
    if name in OWN_MEANINGS:
        return Bases(name, name)
    plain = unaccented(name)
    words = (INNER_HYPHEN.sub(" ", plain) if "-" in plain else plain).split()
    if len(words) == 1:
        singular = _singular(words[0])
        return Bases(singular, singular if singular in OWN_MEANINGS else _infinitive(singular))
    # The rest of a phrase settles a word's sense: `wine glasses`, `building a house`.
    singulars = list(map(_singular, words))
    return Bases(" ".join(singulars), " ".join(map(_infinitive, singulars)))


def unaccented(name: str) -> str:
    if name.isascii() or len(name) < SHORTEST_FOLDED or name in OWN_MEANINGS:
        return name
    return unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFD", name)))


def american(name: str) -> str:
    for british, spelling in RESPELLINGS if MAY_BE_BRITISH.search(name) else ():
        name = british.sub(spelling, name)
    return name


def respelt(name: str) -> str:
    """The same for `back yard` and `backyard`, and for `colour` and `color`."""
    return american(name).replace(" ", "")


@lru_cache(1 << 17)
def is_headword(word: str) -> bool:
    """Whether the word has an entry of its own in a dictionary, which `larger` and `mice` have not."""
    return word in OWN_MEANINGS or any(word in listed for listed in lexicon()(word).values())


def is_a(word: str, part_of_speech: str) -> bool:
    return word in lexicon()(word).get(part_of_speech, ())


def is_participle(word: str) -> bool:
    return not word.endswith("ing") and _infinitive(word) != word


@lru_cache(1 << 17)
def _singular(word: str) -> str:
    if not (listed := lexicon()(word)):
        return word[:-1] if UNLISTED_PLURAL.fullmatch(word) else word
    nouns, verbs = listed.get("NOUN", ()), listed.get("VERB", ())
    if word.endswith("s"):
        return BASES.get(word) or next((base for base in (*nouns, *verbs) if base != word), word)
    return nouns[0] if nouns and word.isalpha() and not is_headword(word) else word


@lru_cache(1 << 17)
def _infinitive(word: str) -> str:
    listed = lexicon()(word)
    verbs = listed.get("VERB", ())
    # `saw` and `ground` are words in their own right before they are forms of `see` and `grind`.
    if not verbs or not word.isalpha() or (not word.endswith("ing") and word in (*listed.get("NOUN", ()), *verbs)):
        return word
    return BASES.get(word) or verbs[0]
