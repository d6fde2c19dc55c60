"""Recall of held-out tails, and the truth of the first tail for new heads, beside each relation's most frequent.

A first tail that has no label counts as false, and is listed. --judged is how many of the held-out edges go through
the judge too. --fit N fits the coefficients of borrowing to that many calibration edges, and saves them.
"""

import random
import time
from collections import Counter
from functools import cache
from itertools import islice
from statistics import fmean

import numpy as np
import orjson
from scipy.optimize import minimize

import conceptpath
from benchmarks.harness import arguments, loaded_place, show
from benchmarks.held_out import labelled, on_pipeline, without_held_out
from conceptpath.engine import borrowing
from conceptpath.engine.ranking import FLOOR
from conceptpath.engine.tail_prediction import Prediction, is_predictable
from conceptpath.engine.tails import SPARE
from conceptpath.engine.terms import look_up
from conceptpath.graph import relations
from conceptpath.graph.holdout import Split

TOP = 10
FIRMNESS = 0.05


def held_out(graph, split, count):
    edges = [edge for edge in graph.held_out(split) if is_predictable(edge[1])]
    return random.Random(0).sample(edges, count)


@cache
def most_frequent(graph, relation):
    """Words, each in its most frequent form."""
    tails = graph.index.neighbours[graph.index.labels == graph.labels.index(relation)]
    forms = {graph.index.families[tail]: tail for tail, _ in reversed(Counter(tails.tolist()).most_common())}
    return [graph.lookup.name(forms[word]) for word, _ in Counter(graph.index.families[tails]).most_common(1000)]


def prediction(graph, head, relation):
    end = look_up(graph, head, "head")[1]
    return Prediction(end, graph.glosses([end.name])[0], (), ((relation, False),), TOP + SPARE, TOP + SPARE)


def frequent(pipeline, head, relation):
    """As in borrowing, tails on record take up no place."""
    graph = pipeline.graph
    return (tail for tail in most_frequent(graph, relation) if graph.weight(head, relation, False, tail) is None)


def borrowed(pipeline, head, relation):
    return [tail.name for _, tail in prediction(pipeline.graph, head, relation).finalists(pipeline)]


def judged(pipeline, head, relation):
    tails = sorted(prediction(pipeline.graph, head, relation).run(pipeline), key=lambda each: -each.hop.probability)
    return [each.tail for each in tails if each.hop.probability >= FLOOR]


def recall(pipeline, method, edges):
    word_of = pipeline.graph.word_of
    return fmean(word_of(tail) in map(word_of, islice(method(pipeline, *asked), TOP)) for *asked, tail in edges)


def first_of(pipeline, method, heads):
    return [next(iter(method(pipeline, *asked)), None) for asked in heads]


def first_shown(engine, head, relation):
    try:
        return next((tail.concept for tail in engine.tails(head, relation)), None)
    except conceptpath.UnknownConcept:
        return None


def fit(pipeline, edges):
    """A softmax over what is offered, for the held-out tail. One edge in four asks for its head instead."""
    graph, offers, chosen = pipeline.graph, [], []
    for at, (head, relation, tail) in enumerate(edges):
        if at % 4 == 0 and relation not in relations.SYMMETRIC:
            head, relation, tail = tail, relations.written(relation, True), head
        borrower = borrowing.Borrower(graph, pipeline.vectors, look_up(graph, head, "head")[1], *graph.glosses([head]))
        offer = borrower.offer(graph.labels.index(relation))
        if (is_right := graph.index.families[offer.concepts] == graph.word_of(tail)).any():
            offers.append(offer.features)
            chosen.append(offer.features[is_right][0])
    sizes, features, right = list(map(len, offers)), np.concatenate(offers), np.sum(chosen, 0)

    def loss(weights):
        totals = np.add.reduceat(odds := np.exp(features @ weights), np.cumsum([0, *sizes[:-1]]))
        value = np.log(totals).sum() - right @ weights + FIRMNESS * weights @ weights
        return value, odds / np.repeat(totals, sizes) @ features - right + 2 * FIRMNESS * weights

    return minimize(loss, np.zeros(len(right)), jac=True, method="L-BFGS-B").x.round(2).tolist()


def report_truth(engine, graph, split):
    heads = [(row["head"], row["relation"]) for row in labelled("heads", split)]
    truths = {(row["head"], row["relation"], row["tail"]): row["true"] == "T" for row in labelled("tails")}
    firsts = {method.__name__: on_pipeline(engine, graph, first_of, method, heads) for method in (frequent, borrowed)}
    began = time.perf_counter()
    firsts["judged"] = [first_shown(engine, *asked) for asked in heads]
    seconds = (time.perf_counter() - began) / len(heads)
    print(f"\nThe first tail is true, of {len(heads)} heads outside the graph")
    for name, tails in firsts.items():
        facts = [(*asked, tail) for asked, tail in zip(heads, tails, strict=True) if tail]
        show(name, f"{sum(truths.get(fact, False) for fact in facts) / len(heads):.1%}; {tails.count(None)} got none")
        for fact in facts:
            if fact not in truths:
                show("  no label", "\t".join(fact))
    show("a request", f"{seconds:.2f} s")


def main():
    options = arguments(__doc__, split="test", edges=500, judged=20, fit=0)
    with loaded_place(options) as place, conceptpath.open(place.home) as engine:
        thinned = without_held_out(graph := engine.live.current())
        if options.fit:
            edges = held_out(graph, Split.CALIBRATION, options.fit)
            borrowing.FILE.write_bytes(
                orjson.dumps(on_pipeline(engine, thinned, fit, edges, vectors_only=True)) + b"\n"
            )
            return
        edges = held_out(graph, Split.TEST if options.split == "test" else Split.CALIBRATION, options.edges)
        for some, methods in ((edges, (frequent, borrowed)), (edges[: options.judged], (frequent, borrowed, judged))):
            print(f"\nRecall at {TOP}, of {len(some):,} held-out edges")
            for method in methods:
                show(method.__name__, f"{on_pipeline(engine, thinned, recall, method, some):.1%}")
        report_truth(engine, graph, options.split)


if __name__ == "__main__":
    main()
