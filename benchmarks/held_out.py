"""A graph that has never seen its held-out edges."""

from copy import copy
from dataclasses import replace

from conceptpath.graph.assertions import offsets_of
from conceptpath.graph.holdout import Split, split_of
from conceptpath.graph.lookup import Lookup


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
