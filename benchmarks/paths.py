"""Static top-10 paths of up to 3 hops, against NetworkX.

Nothing is cached: the service has no cache for static paths. The three searches rank differently.
"""

import httpx2
import numpy as np
import orjson

from benchmarks.harness import arguments, edge_rows, latencies, loaded_place, question_pairs, show, timed
from benchmarks.peers import NetworkXGraph
from conceptpath.client import Client
from tests.engines import static_engine
from tests.oracle import cypher_paths


def main():
    options = arguments(__doc__, pairs=3000, cypher=20)
    with loaded_place(options) as place:
        service = static_engine(place)
        graph = service.live.current()
        pairs = question_pairs(options, graph, options.pairs)
        peer = NetworkXGraph(edge_rows(graph))

        def forms(*texts):
            return [graph.lookup.match(text).forms for text in texts]

        def report(label, times):
            ours, theirs = np.percentile(times, [50, 99]), np.percentile(baseline, [50, 99])
            show(
                label,
                "  ".join(
                    f"{p} {t * 1000:8.3f} ms ({r:5.1f}x)"
                    for p, t, r in zip(("p50", "p99"), ours, theirs / ours, strict=True)
                ),
            )

        baseline = latencies(peer.paths, pairs)
        report(f"NetworkX shortest_simple_paths, {len(pairs):,} pairs", baseline)
        report("lookup and search, to named paths", latencies(lambda *p: graph.finder.find(*forms(*p)), pairs))
        report("the whole answer, as response models", latencies(service.paths, pairs))
        if options.cypher:
            times = latencies(lambda *p: cypher_paths(graph, *forms(*p)), pairs[: options.cypher])
            report(f"cypher/paths.cypher, {options.cypher} pairs", times)
        peer = None  # Its millions of objects would slow every garbage collection below.

        def as_json():
            for start in range(0, len(pairs), 250):
                body = {"pairs": [{"head": head, "tail": tail} for head, tail in pairs[start : start + 250]]}
                orjson.loads(http.post("/paths/batch", json=body).raise_for_status().content)

        with place.serve("--static") as url, Client(url) as client, httpx2.Client(base_url=url, timeout=300) as http:
            client.paths("dog", "cat")
            for label, seconds in {
                "NetworkX, in-process": baseline.sum(),
                "/paths/batch, parsed as JSON": timed(as_json),
                "/paths/batch, through Client": timed(client.paths_batch, pairs),
                "/paths, one at a time through Client": latencies(client.paths, pairs).sum(),
            }.items():
                show(label, f"{len(pairs) / seconds:8,.0f} pairs/s ({baseline.sum() / seconds:.1f}x)")


if __name__ == "__main__":
    main()
