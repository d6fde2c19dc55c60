"""The rules of a walk, for paths that are written rather than drawn. The step queries state them for the stores."""

from collections.abc import Iterable, Sequence

from conceptpath.graph import relations
from conceptpath.graph.terms import lemma


def is_new(concept: str, seen: Iterable[str]) -> bool:
    return lemma(concept) not in map(lemma, seen)


def may_follow(relation: str, used: Sequence[str], chained: bool) -> bool:
    """No relation comes twice, in either direction, and a negative one stands only as a single hop."""
    return relation not in used and not (chained and relations.is_negative(relation))


def keeps_rules(route: Sequence[str]) -> bool:
    names = [relations.parse_written(label)[0] for label in route[1::2]]
    return all(may_follow(name, names[:at], len(names) > 1) for at, name in enumerate(names)) and all(
        is_new(route[at], (*route[:at:2], route[-1])) for at in range(2, len(route) - 1, 2)
    )
