"""Answers that one graph gives alone: a concept, completions, mentions and walks."""

from functools import cache

from conceptpath.base.collector import uncollected
from conceptpath.client import models, requests
from conceptpath.client.assembly import assembler
from conceptpath.engine.terms import known
from conceptpath.engine.wording import Wording
from conceptpath.graph import grounding, relations
from conceptpath.graph.graph import Graph
from conceptpath.graph.walks import SHARES, WalkPlan

_edge, _origin = assembler(models.Edge), assembler(models.Origin)
_mention, _walk = assembler(models.Mention), assembler(models.Walk)


def describe(graph: Graph, query: requests.ConceptQuery) -> models.Concept:
    term, match = known(graph, query.text, "concept")
    name, allowed = term.concept, graph.known_relations
    if query.relations or query.exclude:
        allowed = relations.choose(graph.relations, query.relations, query.exclude)
    page, total = graph.edges(match.forms, allowed, query.offset, query.limit, query.direction)
    clause = Wording.of(graph).clause
    citations = graph.catalogue.citations([(edge.form, *edge[:3]) for edge in page])
    with uncollected():
        edges = [
            _edge(
                {
                    "relation": relation,
                    "inverse": inverse,
                    "form": form,
                    "concept": concept,
                    "weight": weight,
                    "text": clause(form, relation, inverse, concept),
                    "origin": _origin({"uri": uri, "file": file, "dataset": dataset, "license": licence}),
                }
            )
            for (relation, inverse, concept, weight, form), (uri, file, dataset, licence) in zip(
                page, citations, strict=True
            )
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
        _mention(
            {
                "query": query.text[start:end],
                "concept": graph.lookup.name(match.concept),
                "match": match.kind,
                "start": start,
                "end": end,
            }
        )
        for start, end, match in grounding.ground(graph.lookup, query.text, query.nested)
    ]
    return models.Grounding(concepts=mentions, graph=graph.fingerprint)


def walk(graph: Graph, query: requests.WalksQuery) -> models.Walks:
    starts = [form for text in query.starts or () for form in known(graph, text, "start")[1].forms]
    plan = WalkPlan(query.count, query.seed, query.shares or SHARES, query.holdout, starts or None)
    sampled, step = graph.walks(plan), cache(_step)
    with uncollected():
        walks = [_walk({"concepts": walk[::2], "hops": list(map(step, walk[1::2]))}) for walk in sampled]
    return models.Walks(walks=walks, graph=graph.fingerprint)


def _step(label: str) -> models.Step:
    relation, inverse = relations.parse_written(label)
    return models.Step(relation=relation, inverse=inverse)
