"""Which concepts a question and its choices are about, and the triple that joins them."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from conceptpath.graph import relations
from conceptpath.graph.graph import Edge, Graph
from conceptpath.graph.grounding import ESTABLISHED, Phrase, phrases
from conceptpath.graph.lookup import Lookup, Match
from conceptpath.graph.tagging import Part, tag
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
    topics, starts = question_topics(graph.lookup, stem, given)
    links = [_link(graph, topics, starts, choice_topics(graph.lookup, choice)) for choice in choices]
    return [topic.name for topic in topics], links


def question_topics(lookup: Lookup, stem: str, given: str | None) -> tuple[list[Topic], list[Topic]]:
    """All of them, and those that a triple may start from: only the given concept, if there is one."""
    first = _whole(lookup, given or "")
    taken = first[0].match.forms if first and first[0].match else []
    topics = [*first, *(t for t in _mentioned(lookup, stem) if t.match and t.match.concept not in taken)]
    return topics[:MOST_CONCEPTS], first or topics[:MOST_CONCEPTS]


def choice_topics(lookup: Lookup, choice: str) -> list[Topic]:
    answers = _whole(lookup, choice)
    if answers and not answers[0].match:
        return _mentioned(lookup, choice)[:MOST_CONCEPTS] or answers
    return answers


def _link(graph: Graph, topics: list[Topic], starts: list[Topic], answers: list[Topic]) -> Link:
    for question, answer in product(starts, answers):
        if question.match and answer.match and (edges := graph.edges_between(question.match, answer.match)):
            return Link(question, answer, _triple(edges))
    return Link(topics[0] if topics else None, answers[0] if answers else None, None)


def _whole(lookup: Lookup, text: str) -> list[Topic]:
    if match := lookup.match(text):
        return [Topic(lookup.name(match.concept), match)]
    return [Topic(name, None)] if (name := literal(text)) else []


def _mentioned(lookup: Lookup, text: str) -> list[Topic]:
    """The most telling first: phrases, nouns, verbs and then the rest, each by how few edges its forms have."""
    words = tag(text)

    def order(phrase: Phrase) -> tuple[bool, bool, bool, Part, int]:
        is_one_word = sum(words[at].part is not Part.FUNCTION for at in phrase.places) == 1
        # A concept with hardly an edge is seldom what a text is about, and would give no evidence if it were.
        return phrase.hidden, phrase.edges < ESTABLISHED, is_one_word, phrase.part, phrase.edges

    first: dict[int, Match] = {}
    for phrase in sorted(phrases(lookup, text, words), key=order):
        first.setdefault(min(phrase.mention.match.forms), phrase.mention.match)
    return [Topic(lookup.name(match.concept), match) for match in first.values()]


def _triple(edges: list[Edge]) -> Triple:
    edge = min(
        edges, key=lambda edge: (edge.inverse, relations.is_negative(edge.relation), -edge.weight, edge.relation)
    )
    head, tail = (edge.concept, edge.form) if edge.inverse else (edge.form, edge.concept)
    return Triple(head, edge.relation, tail, edge.weight)
