"""What the judge reads. Training and judging both take the wording from here.

It is the plain wording, which never changes, and not the English that answers show. Every token costs time, so
there is no prompt: one clause asks whether it is true, and several whether they explain how their ends are linked.
"""

from collections.abc import Sequence

from conceptpath.graph import relations

Statement = str
# Typical ones, true and false. They show how large each layer's inputs get.
SAMPLE = (
    "kettle is used for boiling water",
    "otter is a kind of vegetable",
    "violin is related to orchestra",
    "cloud is related to stapler",
    "running causes sweat",
    "chair can sing",
    "glove is made of leather",
    "handle is part of door; door is found at house",
    "baker wants customer; customer is a kind of person; person has nose",
    "being tired makes you want to sleep; bed is used for sleep",
    "sand is found at beach; ice is found at freezer",
    "painting a wall requires brush",
)


def hop_holds(here: str, relation: str, inverse: bool, there: str) -> Statement:
    if relation in relations.SYMMETRIC:
        here, there = sorted((here, there))
    return relations.sentence([here, there], [(relation, inverse)])


def chain_explains(route: Sequence[str]) -> Statement:
    """Supposing that its hops hold."""
    return relations.sentence(route[::2], map(relations.parse_written, route[1::2]))


def pair_is_related(head: str, tail: str) -> Statement:
    return hop_holds(head, "RelatedTo", False, tail)
