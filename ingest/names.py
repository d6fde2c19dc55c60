"""From the cells of a user's file to the names of concepts and relations."""

import re
from urllib.parse import unquote

from conceptpath.graph import relations
from conceptpath.graph.terms import unaddressed

# Those of ATOMIC and ATOMIC 2020 that ConceptNet lacks.
ATOMIC = frozenset(
    {
        *("xIntent", "xNeed", "xAttr", "xEffect", "xReact", "xWant", "xReason", "oEffect", "oReact", "oWant"),
        *("isAfter", "isBefore", "isFilledBy", "HinderedBy", "ObjectUse", "MadeUpOf"),
    }
)
IRI = re.compile(r"<?(https?://[^\s<>]+)>?", re.IGNORECASE)
CLOSING = {"(": ")", "[": "]", "<": ">", "'": "'", "`": "`", "\u201c": "\u201d"}


def is_known_relation(text: str) -> bool:
    name = last_term(text[1:-1] if _is_wrapped(text) else text)
    return name in ATOMIC or relations.standard_name(name) is not None


def unwrapped(head: str, relation: str, tail: str) -> tuple[str, str, str]:
    """Without brackets round the row, or round each name. A row about `<div>` and `<body>` keeps them."""
    if (closing := CLOSING.get(head[:1])) and tail.endswith(closing):
        if _is_wrapped(relation):
            relation = relation[1:-1]
        elif _is_wrapped(head) and head[0] == "<":
            return head, relation, tail
        if _is_wrapped(head) and _is_wrapped(tail):
            return head[1:-1], relation, tail[1:-1]
        if closing not in head[1:] and tail.count(closing) > tail.count(head[0]):
            return head[1:], relation, tail[:-1]
    return head, relation, tail


def last_term(text: str) -> str:
    """What an IRI names. ConceptNet's give their URI, and any other text is left as it is."""
    if not (iri := IRI.fullmatch(text)):
        return text
    if (uri := unaddressed(iri[1])) != iri[1]:
        return uri
    _, *terms = re.split(r"[/#]", iri[1].partition("://")[2].rstrip("/#"))
    return unquote(terms[-1]) if terms else text


def relation_name(text: str) -> str:
    text = last_term(text)
    name = relations.standard_name(text) or re.sub(r"[\s-]+", "_", text.removeprefix("/r/"))
    if not relations.is_valid(name):
        raise ValueError(
            f"{text[:80]!r} cannot be the name of a relation. "
            "Start with a letter, and use up to 64 letters, digits and underscores."
            if text
            else "the relation is empty."
        )
    return name


def _is_wrapped(text: str) -> bool:
    return len(text) > 2 and CLOSING.get(text[0]) == text[-1] and text[-1] not in text[1:-1]
