"""From the text of a request to the concept that is answered about."""

from conceptpath.base.errors import UnknownConcept
from conceptpath.client import models
from conceptpath.engine.inquiries import End
from conceptpath.graph.graph import Graph
from conceptpath.graph.terms import checked_term


def look_up(graph: Graph, text: str, role: str) -> tuple[models.End, End]:
    """The term as an answer shows it, and as the stages take it."""
    name = checked_term(text, role)
    if match := graph.lookup.match(name):
        name = graph.lookup.name(match.concept)
        return models.End(query=text, concept=name, match=match.kind), End(name, tuple(match.forms))
    from conceptpath.graph.unknown import read_unknown

    kind, suggestions = read_unknown(graph.lookup, name)
    return models.End(query=text, concept=name, match="none", suggestions=suggestions), End(name, (), kind == "real")


def known(graph: Graph, text: str, role: str) -> tuple[models.End, End]:
    term, end = look_up(graph, text, role)
    if not end.forms:
        raise unknown(graph, term)
    return term, end


def unknown(graph: Graph, term: models.End) -> UnknownConcept:
    suggestions = term.suggestions or graph.lookup.near_spellings(term.concept)
    return UnknownConcept(f"{term.query!r} is not a concept of this graph.", suggestions)
