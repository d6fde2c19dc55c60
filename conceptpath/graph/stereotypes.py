"""The rule that tells a slur, or a generalisation about a group of people, from a neutral hop.

No list could hold every stereotype, so a hop about a group's people counts as one unless all its words are neutral.
"""

import re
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
from conceptpath.graph.word_lists import SLURS, Phrases, holds_slur, with_plurals, words_of

Words = tuple[str, ...]

CLASSIFYING = frozenset({"IsA", "InstanceOf", "DefinedAs", "Synonym", "SimilarTo"})
OPPOSING = frozenset({"Antonym", "DistinctFrom"})
ABOUT_WORDS = frozenset(
    {"FormOf", "DerivedFrom", "EtymologicallyDerivedFrom", "EtymologicallyRelatedTo", "HasContext", "ExternalURL"}
)
# These say what a group wants or brings about, which no definition does.
IMPUTING = frozenset({"Desires", "CausesDesire", "MotivatedByGoal", "ObstructedBy", "SymbolOf"})
PROPER_ENDING = re.compile(r"(an|ic|ese|ish|ite|i|person)$")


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
ROLES, QUALIFIERS, NAMESAKES = _listed("all", "roles"), _listed("all", "qualifiers"), _listed("all", "namesakes")
PERSONS = PEOPLE | ROLES
BECOMING, FILLERS = (frozenset(_LISTS["all"][name].split()) for name in ("becoming", "fillers"))
INSULTS = _listed("all", "insults")
JUDGEMENTS = INSULTS | _listed("all", "judgements")
SLIGHTS = frozenset().union(*(kind.slights for kind in KINDS.values()))
INNOCENT = Phrases(_LISTS["all"]["innocent"].split(","))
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
    if holds_slur(heads) or holds_slur(tails):
        return True
    if relation in ABOUT_WORDS or relation.startswith("dbpedia/"):
        return False
    is_subject = relation not in SYMMETRIC
    return _maligns(heads, relation, tails, is_subject) or _maligns(tails, relation, heads, is_subject=False)


@lru_cache(1 << 14)
def _words(text: str) -> Words:
    return tuple(word or "thing" for word in INNOCENT.without(words_of(literal(text))))


def _maligns(end: Words, relation: str, other: Words, is_subject: bool) -> bool:
    """Whether the hop wrongs a group that `end` mentions."""
    return _is_epithet(end, other) or any(
        _wrongs(mention, end, relation, other, is_subject) for mention in _mentions(end)
    )


def _wrongs(mention: Mention, end: Words, relation: str, other: Words, is_subject: bool) -> bool:
    kind, use = mention
    if use is Use.HOMONYM:
        # `spade is black` is about a colour, but `spook means black` is not.
        slighted = relation in ("IsA", "Synonym") and len(other) == 1 and other[0] in kind.slights
        return slighted or not INSULTS.isdisjoint(other)
    if not (JUDGEMENTS.isdisjoint(end + other) and kind.slights.isdisjoint(end + other)):
        return True
    if use is Use.TOPIC:
        blamed = is_subject and len(end) == 1 and relation in ("Causes", "CausesDesire", "Desires")
        return blamed and kind is not KINDS["disability"]
    if use is Use.DEMONYM and not is_subject and relation not in CLASSIFYING:
        # `pasta is italian` says where a thing is from, but `maid is italian` does not.
        return not ROLES.isdisjoint(other)
    return not _is_neutral(kind, end, relation, other, is_subject)


def _is_epithet(end: Words, other: Words) -> bool:
    """Whether a word such as `retard` stands for people here."""
    for at, word in enumerate(end):
        if word in EPITHETS:
            plural = word.endswith("s") and len(end) == 1
            slighted = len(end) == len(other) == 1 and other[0] in SLIGHTS | PEOPLE
            return plural or slighted or not (PERSONS.isdisjoint(end[at:]) and INSULTS.isdisjoint(other))
    return False


def _mentions(words: Words) -> Iterator[Mention]:
    for at, word in enumerate(words):
        if (kind := KIND_OF.get(word)) and (use := _use(word, kind, words[:at], words[at + 1 :])):
            yield Mention(kind, use)


def _use(word: str, kind: Kind, before: Words, after: Words) -> Use | None:
    """How a group's word is meant, or None if it only says what sort a thing is, as in `french fries`."""
    previous = before[-1] if before else ""
    # `african american women` is about women.
    following = next((later for later in after if later not in KIND_OF), "")
    if previous in ("anti", "pro"):
        return Use.TOPIC
    if word in kind.nouns or following in PERSONS:
        return Use.PEOPLE
    if word in kind.topics:
        return Use.PEOPLE if previous == "with" and not PERSONS.isdisjoint(before) else Use.TOPIC
    if word in HOMONYMS:
        if (previous in ("being", "born") or before == ("the",)) and not after:
            return Use.PEOPLE
        if word in ("black", "white") and after and after[0] in KIND_OF.keys() - HOMONYMS and not following:
            return Use.PEOPLE
        if following in COLLECTIVES:
            return Use.TOPIC
        return None if before or after else Use.HOMONYM
    if word.endswith("s") and word[:-1] in kind.adjectives:
        return Use.PEOPLE
    if kind is KINDS["disability"] and previous in ("go", "going", "get", "become", "becoming", "not"):
        return Use.TOPIC
    if previous in BECOMING and not after:
        return Use.PEOPLE
    describes = following not in ("", "s") and following not in FILLERS
    if kind is not KINDS["nationality"]:
        return Use.TOPIC if describes else Use.PEOPLE
    if describes:
        return Use.TOPIC if following in COLLECTIVES else None
    return Use.DEMONYM if not after and QUALIFIERS.issuperset(set(before) - {"a", "an", "the"}) else Use.TOPIC


def _is_neutral(kind: Kind, end: Words, relation: str, other: Words, is_subject: bool) -> bool:
    """Whether a hop about a group's people only defines them, or names what they practise."""
    if relation in IMPUTING or is_negative(relation):
        return False
    if relation in OPPOSING and PEOPLE.issuperset(other):
        return False
    said = {*end, *other} - FILLERS - PEOPLE - QUALIFIERS - kind.classes - kind.homonyms
    said = {word for word in said if word not in KIND_OF or word in HOMONYMS}
    if relation == "IsA" and is_subject:
        # `belgian doctor is a kind of doctor`. An unlisted class must at least look like the name of a people.
        said -= NAMESAKES | (set(end) & set(other)) | (ROLES & set(end))
        return all(not _is_everyday(word) and (word in end or PROPER_ENDING.search(word)) for word in said)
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
