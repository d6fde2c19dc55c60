"""What answers are measured against: labelled rows, and edges that the graph is made to forget."""

import csv
from copy import copy
from dataclasses import replace
from pathlib import Path

from conceptpath.engine.errands import VectorErrand
from conceptpath.graph.assertions import offsets_of
from conceptpath.graph.holdout import Split, split_of
from conceptpath.graph.lookup import Lookup

LABELS = Path(__file__).with_name("labels")


def labelled(name, split=None):
    with (LABELS / f"{name}.tsv").open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row.get("split") == split]


def on_pipeline(engine, graph, work, *arguments, vectors_only=False):
    """`work(pipeline, *arguments)`, with the engine's networks and any graph."""

    class Errand(VectorErrand if vectors_only else object):
        size = 1

        def run(self, pipeline):
            return work(pipeline, *arguments)

    return engine.queue.submit(graph, [Errand()])[0].result()


def without_held_out(graph):
    """With caches of its own, so that nothing made from the whole graph is used."""
    index, thinned = graph.index, copy(graph)
    source, labels, target = index.edges()
    kept = split_of(index.lemmas[source], index.lemmas[target]) == Split.TRAIN
    offsets = offsets_of(source[kept], graph.record.concepts)
    thinned.index = replace(
        index, offsets=offsets, neighbours=target[kept], labels=labels[kept], weights=index.weights[kept]
    )
    thinned.lookup = Lookup(thinned.index)
    thinned.fingerprint, thinned.cache = f"{graph.fingerprint}-train", graph.cache.with_name("held-out")
    vars(thinned).pop("finder", None)
    return thinned
