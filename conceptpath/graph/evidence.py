"""Which concepts a question and its choices are about, and the triple that joins them."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from conceptpath.graph import relations
from conceptpath.graph.graph import Graph
from conceptpath.graph.grounding import ground
from conceptpath.graph.lookup import Lookup, Match
from conceptpath.graph.terms import literal

MOST_CONCEPTS = 5


class Topic(NamedTuple):
    name: str
    match: Match | None
    """A name outside the graph may still have a gloss, and generated paths."""


class Triple(NamedTuple):
    head: str
    relation: str
    tail: str
    weight: float


class Link(NamedTuple):
    question: Topic | None
    answer: Topic | None
    triple: Triple | None


def link_choices(graph: Graph, stem: str, given: str | None, choices: Sequence[str]) -> tuple[list[str], list[Link]]:
    """The question's concepts, and a link for each choice. No choice's link depends on another choice."""
    lookup = graph.lookup
    first = _whole(lookup, given or "")
    taken = first[0].match.forms if first and first[0].match else []
    topics = [*first, *(t for t in _mentioned(lookup, stem) if t.match and t.match.concept not in taken)]
    topics = topics[:MOST_CONCEPTS]
    links = []
    for choice in choices:
        answers = _whole(lookup, choice)
        if answers and not answers[0].match:
            answers = _mentioned(lookup, choice)[:MOST_CONCEPTS] or answers
        joined = (
            Link(*pair, triple) for pair in product(first or topics, answers) if (triple := _triple(graph, *pair))
        )
        links.append(next(joined, Link(next(iter(topics), None), next(iter(answers), None), None)))
    return [topic.name for topic in topics], links


def _whole(lookup: Lookup, text: str) -> list[Topic]:
    if match := lookup.match(text):
        return [Topic(lookup.name(match.concept), match)]
    return [Topic(name, None)] if (name := literal(text)) else []


def _mentioned(lookup: Lookup, text: str) -> list[Topic]:
    """Most specific first: phrases, then concepts with few edges over all their forms."""
    distinct = {min(mention.match.forms): mention.match for mention in reversed(ground(lookup, text, nested=True))}
    named = [(lookup.name(match.concept), match) for match in distinct.values()]
    named.sort(key=lambda topic: (-topic[0].count(" "), sum(map(lookup.degree, topic[1].forms)), topic[0]))
    return [Topic(*topic) for topic in named]


def _triple(graph: Graph, question: Topic, answer: Topic) -> Triple | None:
    if not question.match or not answer.match:
        return None
    ranked = (
        (edge.inverse, relations.is_negative(edge.relation), -edge.weight, edge.relation, place, form, edge.concept)
        for place, (form, edge) in enumerate(graph.edges_between(question.match, answer.match))
    )
    if not (best := min(ranked, default=None)):
        return None
    inverse, _, lightness, relation, _, here, there = best
    head, tail = (there, here) if inverse else (here, there)
    return Triple(head, relation, tail, -lightness)
