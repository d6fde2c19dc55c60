"""What each relation means, and how it may be used."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from conceptpath.base.errors import InvalidRequest

PHRASES = {
    "Antonym": "is the opposite of",
    "AtLocation": "is found at",
    "CapableOf": "can",
    "Causes": "causes",
    "CausesDesire": "makes you want to",
    "CreatedBy": "is created by",
    "DefinedAs": "is defined as",
    "DerivedFrom": "is derived from",
    "Desires": "wants",
    "DistinctFrom": "is distinct from",
    "Entails": "entails",
    "EtymologicallyDerivedFrom": "has its origin in",
    "EtymologicallyRelatedTo": "shares an origin with",
    "ExternalURL": "is described at",
    "FormOf": "is a form of",
    "HasA": "has",
    "HasContext": "is used in the context of",
    "HasFirstSubevent": "begins with",
    "HasLastSubevent": "ends with",
    "HasPrerequisite": "requires",
    "HasProperty": "is",
    "HasSubevent": "involves",
    "InstanceOf": "is an instance of",
    "IsA": "is a kind of",
    "LocatedNear": "is found near",
    "MadeOf": "is made of",
    "MannerOf": "is a way to",
    "MotivatedByGoal": "is motivated by",
    "NotCapableOf": "cannot",
    "NotDesires": "does not want",
    "NotHasProperty": "is not",
    "NotUsedFor": "is not used for",
    "ObstructedBy": "is obstructed by",
    "PartOf": "is part of",
    "ReceivesAction": "can be",
    "RelatedTo": "is related to",
    "SimilarTo": "is similar to",
    "SymbolOf": "is a symbol of",
    "Synonym": "means the same as",
    "UsedFor": "is used for",
}
SYMMETRIC = frozenset({"RelatedTo", "SimilarTo", "Synonym", "Antonym", "DistinctFrom", "EtymologicallyRelatedTo"})
UNWALKED = frozenset({"Synonym", "Antonym", "DistinctFrom"})
MAX_RELATIONS = 1000

_VALID = re.compile(r"[^\W\d_][\w/]{0,63}")


def is_valid(name: str) -> bool:
    """Whether the name is safe as a Cypher type and cannot be taken for an inverse."""
    return _VALID.fullmatch(name) is not None


def is_negative(name: str) -> bool:
    return re.match(r"(Not|not)[A-Z_]|NOT_", name) is not None


def denies(name: str) -> bool:
    """Contrasts deny as much as Not* does: `hot Antonym cold Causes shivering`."""
    return is_negative(name) or name in ("Antonym", "DistinctFrom")


def key(name: str) -> str:
    """The same for every spelling of a relation: `/r/AtLocation`, `at location`, `AT_LOCATION`."""
    return re.sub(r"^/r/|/$|(?<=.)[\s_-]", "", name.strip()).casefold()


_STANDARD = {key(name): name for name in PHRASES}


def standard_name(name: str) -> str | None:
    """ConceptNet's spelling, if this is one of its relations."""
    return _STANDARD.get(key(name))


def phrase(name: str) -> str:
    return PHRASES.get(name) or re.sub(r"(?<=[a-z])(?=[A-Z])|[_/]", " ", name).lower()


def sentence(concepts: Sequence[str], hops: Iterable[tuple[str, bool, *tuple[Any, ...]]]) -> str:
    """A path in words, a clause for each hop. A hop starts with its relation and whether it is an inverse."""
    clauses = []
    for place, hop in enumerate(hops):
        clauses.append(f"{concepts[place + hop[1]]} {phrase(hop[0])} {concepts[place + 1 - hop[1]]}")
    return "; ".join(clauses)


def written(name: str, inverse: bool) -> str:
    """A directed relation as a walk spells it."""
    return f"_{name}" if inverse else name


def parse_written(text: str) -> tuple[str, bool]:
    return text.removeprefix("_"), text.startswith("_")


def choose(known: Sequence[str], only: Sequence[str] | None, exclude: Sequence[str] | None) -> frozenset[str]:
    """The relations, among `known` and ConceptNet's, that a request allows. A name that exists nowhere is refused."""
    names = _STANDARD | {key(name): name for name in known}
    for name in (*(only or ()), *(exclude or ())):
        if key(name) not in names:
            raise InvalidRequest(f"{name!r} is not a relation of this graph.", sorted(known))
    allowed = {names[key(name)] for name in only} if only else set(names.values())
    return frozenset(allowed - {names[key(name)] for name in exclude or ()})
