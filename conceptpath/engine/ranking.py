"""The third stage: which paths an answer shows, and in what order."""

from operator import attrgetter

from conceptpath.engine.inquiries import WEIGHED, Inquiry
from conceptpath.graph.candidates import Candidate, Found
from conceptpath.graph.graph import Graph

# No path is better than a false one: judged `auto` shows none below the floor, or far below its best.
FLOOR, MARGIN = 0.25, 0.15
_CONFIDENCE, _WORTH = attrgetter("confidence"), attrgetter("worth")


def least_shown(best: float) -> float:
    return max(FLOOR, best - MARGIN)


def likeliest(paths: list[Candidate]) -> list[Candidate]:
    return sorted(paths, key=_WORTH, reverse=True)


def rank(graph: Graph, asked: Inquiry, found: Found, judged: bool) -> Found:
    static = [path for path in found.paths if path.source == "static"]
    if asked.source == "auto":
        lists = [_distinct(graph, likeliest(found.paths) if judged else _by_graph(static))]
        if judged and lists[0]:
            # The path that fits a context is often not the likeliest.
            bar = FLOOR if asked.context else least_shown(lists[0][0].confidence)
            lists = [[path for path in lists[0] if path.confidence >= bar]]
    else:
        lists = [static, found.paths[len(static) :]]
        if asked.order == "confidence":
            lists = list(map(likeliest, lists)) if judged else [_by_graph(static)]
    shown = [path for paths in lists for path in paths[: asked.limit]]
    return Found(shown, found.truncated or len(shown) < sum(map(len, lists)), found.exact, found.relatedness)


def _by_graph(paths: list[Candidate]) -> list[Candidate]:
    """What only a larger limit finds never passes what every limit finds."""
    if len(paths) > WEIGHED:
        best = max(map(_CONFIDENCE, paths[:WEIGHED]))
        for path in paths[WEIGHED:]:
            path.confidence = min(path.confidence, best)
    return likeliest(paths)


def _distinct(graph: Graph, paths: list[Candidate]) -> list[Candidate]:
    """The first path through each sequence of words. Others differ only by a relation or an inflection."""
    first: dict[tuple[object, ...], Candidate] = {}
    for path in paths:
        first.setdefault(tuple(map(graph.word_of, path.concepts[1:-1])), path)
    return list(first.values())
