"""How well relatedness agrees with rated word pairs and with held-out edges, beside MiniLM alone."""

import random
import time

import numpy as np
from scipy.stats import spearmanr

import conceptpath
from benchmarks.harness import arguments, loaded_place, show
from benchmarks.held_out import labelled, on_pipeline, without_held_out
from conceptpath.base.logistic import area_under_curve
from conceptpath.engine.terms import look_up
from conceptpath.graph.holdout import Split, swap_tails


def cosines(pipeline, pairs):
    """By each method."""
    graph, names = pipeline.graph, [name for pair in pairs for name in pair]
    ends = [look_up(graph, name, "concept")[1] for name in names]
    vectors = {"MiniLM alone": pipeline.embed(names), "mixed": pipeline.vectors.mixed.of(ends, graph.glosses(names))}
    return {method: (each[::2] * each[1::2]).sum(1) for method, each in vectors.items()}


def main():
    options = arguments(__doc__, split="test", edges=1000, requests=100)
    rated = labelled("word-pairs", options.split)
    pairs, ratings = [(row["one"], row["other"]) for row in rated], np.array([int(row["rating"]) for row in rated])
    with loaded_place(options) as place, conceptpath.open(place.home) as engine:
        graph = engine.live.current()
        found = on_pipeline(engine, graph, cosines, pairs, vectors_only=True)
        found["mixed"] = np.array([engine.relatedness(*pair) for pair in pairs])
        edges = np.array(
            [min(graph.edges(graph.lookup.match(w).forms, graph.relations, 0, 1)[1] for w in p) for p in pairs]
        )
        for name, some in (("rated pairs", edges >= 0), ("of those, with a word of under 20 edges", edges < 20)):
            print(f"\nSpearman, {some.sum()} {name}")
            for method, values in found.items():
                show(method, f"{spearmanr(values[some], ratings[some]).statistic:.3f}")

        held_out = graph.held_out(Split.TEST if options.split == "test" else Split.CALIBRATION)
        heads, relations, tails = zip(*random.Random(0).sample(held_out, options.edges), strict=True)
        both = [*zip(heads, tails, strict=True), *zip(heads, swap_tails(relations, tails), strict=True)]
        print(f"\nAUC, {options.edges:,} held-out edges against swapped tails")
        for method, values in on_pipeline(engine, without_held_out(graph), cosines, both, vectors_only=True).items():
            show(method, f"{area_under_curve(*np.split(values, 2)):.3f}")

        words = sorted({word for pair in pairs for word in pair})[: options.requests]
        began = time.perf_counter()
        for word in words:
            engine.related(word)
        show("\na list of 50", f"{(time.perf_counter() - began) / len(words) * 1000:.1f} ms")


if __name__ == "__main__":
    main()
