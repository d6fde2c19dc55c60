"""How well each path between two concepts fits the text that they came from."""

from collections.abc import Sequence
from functools import cache
from math import exp, sqrt
from statistics import fmean

from conceptpath.engine.inquiries import Context, Inquiry
from conceptpath.engine.leads import find_seeds
from conceptpath.engine.passages import Embed, gist, passages
from conceptpath.graph import relations
from conceptpath.graph.candidates import Candidate
from conceptpath.graph.graph import Graph
from conceptpath.graph.tagging import tag

MOST_CONCEPTS = 8
# How far a middle is tied to a concept of the context that it neighbours. One that it is counts 1.
NEIGHBOUR = 0.6
# A path's relevance falls by a factor of e for this much less of a tie, or of a cosine, than the closest path has.
TIE_SCALE, COSINE_SCALE = 0.3, 0.07


def read_context(graph: Graph, text: str) -> Context | None:
    if not (words := tag(text)):
        return None
    seeds = find_seeds(graph, text, words)[:MOST_CONCEPTS]
    return Context(text, tuple(tuple(seed.forms) for seed in seeds))


def weigh_by_graph(graph: Graph, asked: Inquiry, paths: Sequence[Candidate]) -> None:
    """Sets each path's relevance, from the concepts on its way."""
    assert asked.context
    lookup, ends = graph.lookup, {*asked.head.forms, *asked.tail.forms}
    # Every middle is close to the ends, so that the context names them too says nothing.
    topics = [max(forms, key=lookup.degree) for forms in asked.context.concepts if ends.isdisjoint(forms)]

    def tie(middle: int, topic: int) -> float:
        if topic in lookup.forms(middle):
            return 1
        overlap = graph.finder.shared_neighbours(middle, topic) / sqrt(lookup.degree(middle) * lookup.degree(topic))
        return NEIGHBOUR if graph.index.joins(middle, topic) else NEIGHBOUR * sqrt(overlap)

    @cache
    def closest(name: str) -> float:
        return max((tie(lookup.exact(name) or 0, topic) for topic in topics), default=0)

    _weigh(paths, [fmean(list(map(closest, path.concepts[1:-1])) or [0]) for path in paths], TIE_SCALE)


def weigh_by_vectors(embed: Embed, context: Context, paths: Sequence[Candidate]) -> None:
    """The same from each path's sentence."""
    if paths:
        sentences = embed([relations.sentence(path.concepts, path.hops) for path in paths])
        _weigh(paths, (sentences @ gist(embed(passages(context.text)))).tolist(), COSINE_SCALE)


def _weigh(paths: Sequence[Candidate], closeness: Sequence[float], scale: float) -> None:
    best = max(closeness, default=0)
    for path, own in zip(paths, closeness, strict=True):
        path.relevance = float(f"{exp((own - best) / scale):.4g}")
