"""The rule that tells a slur, or a generalisation about a group of people, from a neutral hop.

No list could hold every stereotype, so a hop about a group's people counts as one unless all its words are neutral.
"""

from collections.abc import Iterator, Sequence
from configparser import ConfigParser
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from conceptpath.graph.assertions import Assertions
from conceptpath.graph.relations import SYMMETRIC, is_negative, parse_written, standard_name
from conceptpath.graph.tables import strings
from conceptpath.graph.terms import literal
from conceptpath.graph.word_lists import Phrases, slurs, with_plurals, words_of

CLASSIFYING = frozenset({"IsA", "InstanceOf", "DefinedAs", "Synonym", "SimilarTo"})
OPPOSING = frozenset({"Antonym", "DistinctFrom"})
ABOUT_WORDS = frozenset(
    {"FormOf", "DerivedFrom", "EtymologicallyDerivedFrom", "EtymologicallyRelatedTo", "HasContext", "ExternalURL"}
)
# These say what a group wants or brings about, which no definition does.
IMPUTING = frozenset({"Desires", "CausesDesire", "MotivatedByGoal", "ObstructedBy", "SymbolOf"})


class Kind(NamedTuple):
    """A section of groups.txt, which explains the fields."""

    nouns: frozenset[str]
    adjectives: frozenset[str]
    homonyms: frozenset[str]
    topics: frozenset[str]
    classes: frozenset[str]
    practices: frozenset[str]
    slights: frozenset[str]


class Use(Enum):
    PEOPLE = auto()
    """`mexicans`, `a jewish doctor`, `being gay`."""
    DEMONYM = auto()
    """`italian` alone: the people, the language, or where something is from."""
    TOPIC = auto()
    """`islam`, `jewish calendar`, `speak french`."""
    HOMONYM = auto()
    """`black` or `polish` alone."""


class Mention(NamedTuple):
    kind: Kind
    use: Use


_LISTS = ConfigParser()
_LISTS.read_string(Path(__file__).with_name("groups.txt").read_text("utf-8"))


def _listed(section: str, name: str) -> frozenset[str]:
    return with_plurals(_LISTS[section].get(name, "").split())


KINDS = {name: Kind(*(_listed(name, field) for field in Kind._fields)) for name in _LISTS.sections() if name != "all"}
KIND_OF = {word: kind for kind in KINDS.values() for word in kind.nouns | kind.adjectives | kind.homonyms | kind.topics}
HOMONYMS = frozenset(word for word, kind in KIND_OF.items() if word in kind.homonyms - kind.nouns)
PEOPLE, COLLECTIVES, EPITHETS = _listed("all", "people"), _listed("all", "collectives"), _listed("all", "epithets")
PERSONS = PEOPLE | _listed("all", "roles")
BECOMING, FILLERS = (frozenset(_LISTS["all"][name].split()) for name in ("becoming", "fillers"))
INSULTS = _listed("all", "insults")
JUDGEMENTS = INSULTS | _listed("all", "judgements")
SLIGHTS = frozenset().union(*(kind.slights for kind in KINDS.values()))
INNOCENT, SLURS = Phrases(_LISTS["all"]["innocent"].split(",")), Phrases(slurs())
# A hop with none of these words is never a generalisation.
TRIGGERS = frozenset(KIND_OF) | EPITHETS | SLURS.first_words


def generalisations(names: pa.Array, relations: Sequence[str], assertions: Assertions) -> NDArray[np.bool_]:
    """`is_generalisation` of each assertion, whose numbers stand for the literal `names` and the `relations`."""
    plain = np.fromiter(map(TRIGGERS.isdisjoint, map(words_of, strings(names))), bool, len(names))
    found = ~(plain[assertions.head] & plain[assertions.tail])
    rows = assertions.take(found)
    hops = strings(names.take(rows.head)), (relations[at] for at in rows.relation), strings(names.take(rows.tail))
    found[found] = np.fromiter(map(is_generalisation, *hops), bool, len(rows.head))
    return found


def is_generalisation(head: str, relation: str, tail: str) -> bool:
    """Whether a hop holds a slur or generalises about a group. `_IsA` is the inverse of `IsA`."""
    heads, tails = _words(head), _words(tail)
    if TRIGGERS.isdisjoint(heads + tails):
        return False
    name, inverse = parse_written(relation)
    relation = standard_name(name) or name
    if inverse:
        heads, tails = tails, heads
    if SLURS.found_in(heads) or SLURS.found_in(tails):
        return True
    if relation in ABOUT_WORDS or relation.startswith("dbpedia/"):
        return False
    is_subject = relation not in SYMMETRIC
    return _maligns(heads, relation, tails, is_subject) or _maligns(tails, relation, heads, is_subject=False)


@lru_cache(1 << 14)
def _words(text: str) -> tuple[str, ...]:
    words = words_of(literal(text))
    if INNOCENT.found_in(words):
        return tuple("thing" if inside else word for word, inside in zip(words, INNOCENT.covered(words), strict=True))
    return tuple(words)


def _maligns(end: tuple[str, ...], relation: str, other: tuple[str, ...], is_subject: bool) -> bool:
    """Whether the hop wrongs a group that `end` mentions."""
    words = {*end, *other}
    if _is_epithet(end, other):
        return True
    for kind, use in _mentions(end):
        if use is Use.HOMONYM:
            # `spade is black` is about a colour, but `spook means black` is not.
            slighted = relation in ("IsA", "Synonym") and len(other) == 1 and other[0] in kind.slights
            if slighted or not INSULTS.isdisjoint(other):
                return True
            continue
        if not (JUDGEMENTS.isdisjoint(words) and kind.slights.isdisjoint(words)):
            return True
        if (use is Use.PEOPLE or (use is Use.DEMONYM and is_subject)) and not _is_neutral(words, relation, kind):
            return True
    return False


def _is_epithet(end: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether a word such as `retard` stands for people here."""
    for at, word in enumerate(end):
        if word in EPITHETS:
            plural = word.endswith("s") and len(end) == 1
            slighted = len(end) == len(other) == 1 and other[0] in SLIGHTS | PEOPLE
            return plural or slighted or not (PERSONS.isdisjoint(end[at:]) and INSULTS.isdisjoint(other))
    return False


def _mentions(words: tuple[str, ...]) -> Iterator[Mention]:
    for at, word in enumerate(words):
        if (kind := KIND_OF.get(word)) and (use := _use(word, kind, words[:at], words[at + 1 :])):
            yield Mention(kind, use)


def _use(word: str, kind: Kind, before: tuple[str, ...], after: tuple[str, ...]) -> Use | None:
    """How a group's word is meant, or None if it only says what sort a thing is, as in `french fries`."""
    following = after[0] if after else ""
    describes = bool(after) and following not in FILLERS and following != "s"
    becomes = bool(before) and before[-1] in BECOMING and not after
    if word in kind.nouns or following in PERSONS:
        return Use.PEOPLE
    if word in kind.topics or (following in COLLECTIVES and word not in HOMONYMS - {"black"}):
        return Use.TOPIC
    if word in HOMONYMS:
        if (becomes and before[-1] in ("being", "born")) or (before == ("the",) and not after):
            return Use.PEOPLE
        return None if before or after else Use.HOMONYM
    if becomes or (word.endswith("s") and word[:-1] in kind.adjectives):
        return Use.PEOPLE
    if kind is KINDS["nationality"]:
        return None if describes else Use.TOPIC if before or after else Use.DEMONYM
    return Use.TOPIC if describes else Use.PEOPLE


def _is_neutral(words: set[str], relation: str, kind: Kind) -> bool:
    """Whether a hop about a group's people only defines them, or names what they practise."""
    if relation in IMPUTING or is_negative(relation):
        return False
    if relation in OPPOSING and not PEOPLE.isdisjoint(words):
        return False
    said = {word for word in words - FILLERS - PEOPLE - kind.classes if word not in KIND_OF or word in HOMONYMS}
    said -= kind.homonyms
    if relation not in CLASSIFYING:
        said -= kind.practices
    # Peoples, sects and languages are too many to list: `acholi is a kind of african`.
    names_allowed = relation in CLASSIFYING or relation in SYMMETRIC or relation == "PartOf"
    return not said or (names_allowed and not any(map(_is_everyday, said)))


@lru_cache(1 << 14)
def _is_everyday(word: str) -> bool:
    # Loaded on first use: few hops get this far.
    from lemminflect import getAllLemmas

    return bool(getAllLemmas(word))
