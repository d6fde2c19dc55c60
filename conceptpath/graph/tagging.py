"""The words of free text, each with a guess at the part that it plays there."""

import re
from enum import IntEnum
from typing import NamedTuple

from conceptpath.graph.grammar import is_adverb
from conceptpath.graph.lexicon import is_name, listed, look_up
from conceptpath.graph.terms import ARTICLES, literal


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# With the signs that make another word of it: `.net`, `C#`, `C++`.
WORD = re.compile(r"(?:(?<!\S)\.)?[^\W_]+[\u0300-\u036f]*(?:['\u2019.]?[^\W_]+[\u0300-\u036f]*)*+(?:[#+]++(?!\w))?")
FUNCTION_WORDS = ARTICLES | _words(
    """about after again all also am and any are aren't as at be because been before being both but by can can't
    cannot could couldn't did didn't do does doesn't doing don't during each either else for from had has have
    having he he's her here hers herself him himself his how i i'm i've if in into is isn't it it's its itself
    just likely may me might more most much must my myself no nor not of off on once only onto or other our out
    over own same shall she she's should so some such than that that's their them themselves then there these
    they they're this those through to too under until up us very was wasn't we were what what's when where
    whether which while who whom whose why will with won't would you you're your yourself
    above across against along behind below beneath beside between near
    although among another anybody anyone anything around done every everybody everyone everything hadn't hasn't
    haven't he'd he'll however i'd i'll let's many ourselves several she'd she'll shouldn't since somebody someone
    something somewhere there's they'd they'll they've though toward towards unless upon we'd we'll we're we've
    weren't where's who's within without wouldn't you'd you'll you've"""
)
POSSESSIVES = _words("my your his her its our their")
# As verbs these say next to nothing without their object.
LIGHT_VERBS = _words("become come get give go happen keep let make need occur put seem take tend try use want")
FILLERS = _words(
    "actually almost already always even ever lot lots never now often perhaps probably quite really sometimes "
    "still thing things typically usually yet"
)
_DETERMINERS = ARTICLES | POSSESSIVES | _words("another any each every many no several some these this those")
_SUBJECTS = _words("he i she they we who you someone people")
_AUXILIARIES = _words("can can't cannot could did didn't do does doesn't don't may might must not should to will would")
_BEFORE_A_VERB = _SUBJECTS | _AUXILIARIES


class Part(IntEnum):
    """Those that say most about a text come first."""

    NOUN = 0
    VERB = 1
    MODIFIER = 2
    NAME = 3
    LIGHT = 4
    """No concept by itself, but it may start one: `take a shower`."""
    FUNCTION = 5


class Word(NamedTuple):
    start: int
    end: int
    text: str
    part: Part
    runs_on: bool
    """A phrase runs on over spaces and hyphens, not over punctuation or a line's end."""


def tag(text: str) -> list[Word]:
    spans = [word.span() for word in WORD.finditer(text)]
    spellings = [literal(text[start:end]) for start, end in spans]
    words: list[Word] = []
    for at, (start, end) in enumerate(spans):
        runs_on = at + 1 < len(spans) and not text[end : spans[at + 1][0]].strip(" -")
        before = words[-1] if words and words[-1].runs_on else None
        part = _part(spellings[at], before, spellings[at + 1] if runs_on else "")
        if part is Part.NOUN and text[start].isupper() and is_name(spellings[at].removesuffix("'s")):
            part = Part.NAME
        words.append(Word(start, end, spellings[at], part, runs_on))
    return words


def _part(word: str, before: Word | None, after: str) -> Part:
    previous, known = before.text if before else "", look_up(word)
    if word in ("being", "doing", "having") or (word in ("do", "had", "has", "have") and previous in _BEFORE_A_VERB):
        return Part.LIGHT
    if word in FUNCTION_WORDS:
        # `a can of soup`, `her will`
        return Part.NOUN if word in ("can", "will") and previous in ARTICLES | POSSESSIVES else Part.FUNCTION
    if word in FILLERS or (word in ("kind", "sort", "type") and after == "of"):
        return Part.LIGHT
    describes = bool(known.adj) and word not in listed("nouns")
    if describes and previous not in _SUBJECTS and after not in _DETERMINERS:
        before_a_noun = bool(after) and after not in FUNCTION_WORDS and previous not in _AUXILIARIES
        if before_a_noun or (word in listed("adjectives") and previous not in _AUXILIARIES | ARTICLES):
            return Part.MODIFIER
    is_named = previous in _DETERMINERS or previous.endswith("'s") or (before and before.part is Part.MODIFIER)
    if known.verb and not (is_named and known.noun) and _is_verb(word, previous, after):
        return Part.LIGHT if known.verb in LIGHT_VERBS else Part.VERB
    return Part.MODIFIER if not known.noun and (describes or is_adverb(word)) else Part.NOUN


def _is_verb(word: str, previous: str, after: str) -> bool:
    """For a word that can be one."""
    known = look_up(word)
    if not known.noun or previous in _SUBJECTS or known.verb in LIGHT_VERBS:
        return True
    if word.endswith("ing") and known.verb != word:
        return word not in listed("count") and word not in listed("mass")
    if known.verb not in listed("verbs"):
        return after in ARTICLES | POSSESSIVES and previous in _AUXILIARIES
    if previous in _AUXILIARIES or after in _DETERMINERS:
        return True
    return not (known.verb in listed("things") or word in listed("mass") or previous in listed("prepositions"))
