"""The top ten static paths within 3 hops, against the fastest code found that gives the same ten, which is checked.

Times are for each pair, and a ratio is to the faster peer. The peers give scores, concepts and relations, where an
answer also has confidences and sentences. No search is remembered, but words and sentences are, so answers are timed
when first asked and again. The methods take turns on each hundred pairs.
"""

import gc
import time
from collections import defaultdict

import httpx2
import numpy as np
import orjson

from benchmarks.harness import arguments, latencies, loaded_place, question_pairs, show, timed
from benchmarks.top_paths import SciPySearch, SetSearch, arrays_of, plainly
from conceptpath.client import Client
from tests.engines import static_engine
from tests.oracle import cypher_paths

TURN, WARMING = 100, 300


def in_turns(methods, pairs, clock):
    """By label, the seconds for a pair. A method takes a list of them."""
    seconds = defaultdict(float)
    for start in range(0, len(pairs), TURN):
        for label, method in methods.items():
            began = clock()
            method(pairs[start : start + TURN])
            seconds[label] += (clock() - began) / len(pairs)
    return seconds


def one_by_one(method):
    def each(pairs):
        for pair in pairs:
            method(*pair)

    return each


def report(seconds, peers):
    baseline = min(seconds[label] for label in peers)
    for label, each in seconds.items():
        show(label, f"{each * 1e6:8,.0f} µs {1 / each:8,.0f} pairs/s ({baseline / each:.2f}x)")


def main():
    options = arguments(__doc__, pairs=3000, cypher=0)
    with loaded_place(options) as place, static_engine(place) as engine:
        graph = engine.live.current()
        pairs = question_pairs(options, graph, options.pairs + WARMING)
        warming, pairs = pairs[:WARMING], pairs[WARMING:]
        gc.disable()
        searches = {"SciPy": SciPySearch(**arrays_of(graph)), "sets of neighbours": SetSearch(**arrays_of(graph))}
        gc.freeze()  # Their millions of objects would slow every collection, theirs and ours.
        gc.enable()
        peers = {label: one_by_one(search.paths) for label, search in searches.items()}

        def forms(*texts):
            return [graph.lookup.match(text).forms for text in texts]

        def batch(knowledge):
            return lambda some: knowledge.paths_batch(some, source="static")

        def as_json(some):
            body = {"pairs": [{"head": head, "tail": tail} for head, tail in some], "source": "static"}
            orjson.loads(http.post("/paths/batch", json=body).raise_for_status().content)

        print(f"\nIn this process, CPU time, {len(pairs):,} pairs")
        answer = one_by_one(lambda *pair: engine.paths(*pair, source="static"))
        in_turns(peers | {"": answer}, warming, time.process_time)
        report(in_turns(peers | {"Engine.paths, first asked": answer}, pairs, time.process_time), peers)
        print("\nAsked again")
        search = one_by_one(lambda *pair: graph.finder.find(*forms(*pair)))
        ours = {"the search, with confidences": search, "Engine.paths": answer, "Engine.paths_batch": batch(engine)}
        report(in_turns(peers | ours, pairs, time.process_time), peers)

        for pair, found in zip(pairs, batch(engine)(pairs), strict=True):
            for label, peer in searches.items():
                assert sorted(peer.paths(*pair), reverse=True) == plainly(found), (label, pair)

        print("\nThe slowest hundredth")
        for label, method in (peers | {"Engine.paths": answer}).items():
            show(label, f"{np.percentile([timed(method, [pair]) for pair in pairs], 99) * 1e6:8,.0f} µs")
        if options.cypher:
            times = latencies(lambda *pair: cypher_paths(graph, *forms(*pair)), pairs[: options.cypher])
            show(f"cypher/paths.cypher, the median of {options.cypher}", f"{np.median(times) * 1e6:8,.0f} µs")

        print("\nFrom a service, by the clock, asked again")
        with place.serve("--static") as url, Client(url) as client, httpx2.Client(base_url=url, timeout=300) as http:
            batch(client)(pairs)
            served = {
                "/paths/batch, parsed as JSON": as_json,
                "Client.paths_batch": batch(client),
                "Client.paths": one_by_one(lambda *pair: client.paths(*pair, source="static")),
            }
            report(in_turns(peers | served, pairs[:1000], time.perf_counter), peers)


if __name__ == "__main__":
    main()
