"""Answers that one graph gives alone: a concept, completions, mentions and walks."""

from conceptpath.client import models, requests
from conceptpath.engine.terms import known
from conceptpath.engine.wording import Wording
from conceptpath.graph import grounding, relations
from conceptpath.graph.graph import Graph
from conceptpath.graph.walks import SHARES, WalkPlan


def describe(graph: Graph, query: requests.ConceptQuery) -> models.Concept:
    term, match = known(graph, query.text, "concept")
    name, allowed = term.concept, relations.choose(graph.relations, query.relations, query.exclude)
    page, total = graph.edges(match.forms, allowed, query.offset, query.limit, query.direction)
    clause = Wording.of(graph).clause
    origins = (models.Origin(**c._asdict()) for c in graph.catalogue.citations([(e.form, *e[:3]) for e in page]))
    edges = [
        models.Edge(**edge._asdict(), text=clause(edge.form, *edge[:3]), origin=origin)
        for edge, origin in zip(page, origins, strict=True)
    ]
    return models.Concept(
        **dict(term),
        forms=list(map(graph.lookup.name, match.forms[1:])),
        gloss=graph.glosses([name])[0],
        edges=edges,
        total=total,
        graph=graph.fingerprint,
    )


def complete(graph: Graph, query: requests.CompletionQuery) -> models.Completions:
    return models.Completions(concepts=list(map(graph.lookup.name, graph.lookup.complete(query.prefix, query.limit))))


def ground(graph: Graph, query: requests.GroundQuery) -> models.Grounding:
    mentions = [
        models.Mention(
            query=query.text[start:end],
            concept=graph.lookup.name(match.concept),
            match=match.kind,
            start=start,
            end=end,
        )
        for start, end, match in grounding.ground(graph.lookup, query.text, query.nested)
    ]
    return models.Grounding(concepts=mentions, graph=graph.fingerprint)


def walk(graph: Graph, query: requests.WalksQuery) -> models.Walks:
    starts = [form for text in query.starts or () for form in known(graph, text, "start")[1].forms]
    parsed = zip(graph.labels, map(relations.parse_written, graph.labels), strict=True)
    steps = {label: models.Step(relation=relation, inverse=inverse) for label, (relation, inverse) in parsed}
    plan = WalkPlan(query.count, query.seed, query.shares or SHARES, query.holdout, starts or None)
    walks = [models.Walk(concepts=walk[::2], hops=[steps[label] for label in walk[1::2]]) for walk in graph.walks(plan)]
    return models.Walks(walks=walks, graph=graph.fingerprint)
