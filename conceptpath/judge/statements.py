"""What the judge reads. Training and judging both take the wording from here.

It is the plain wording, which never changes, and not the English that answers show. Every token costs time, so
there is no prompt: one clause asks whether it is true, and several whether they explain how their ends are linked.
"""

from collections.abc import Sequence

from conceptpath.graph import relations

Statement = str


def hop_holds(here: str, relation: str, inverse: bool, there: str) -> Statement:
    if relation in relations.SYMMETRIC:
        here, there = sorted((here, there))
    return relations.sentence([here, there], [(relation, inverse)])


def chain_explains(route: Sequence[str]) -> Statement:
    """Supposing that its hops hold."""
    return relations.sentence(route[::2], map(relations.parse_written, route[1::2]))


def pair_is_related(head: str, tail: str) -> Statement:
    return hop_holds(head, "RelatedTo", False, tail)
