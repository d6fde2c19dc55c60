"""Time and memory until the static service answers, against NetworkX building the same graph.

NetworkX gets the easiest start there is: only the kept edges, from a plain file, in one direction.
"""

import subprocess
import sys
import time

import psutil

from benchmarks.harness import arguments, loaded_place, question_pairs, show, write_edges
from conceptpath.client import Client

BUILD = """
import sys, networkx
graph = networkx.MultiDiGraph()
for line in open(sys.argv[1], encoding="utf-8"):
    head, relation, tail, weight = line.split("\\t")
    graph.add_edge(sys.intern(head), sys.intern(tail), sys.intern(relation), weight=float(weight))
print(flush=True)
input()
"""


def main():
    options = arguments(__doc__)
    with loaded_place(options) as place:
        graph = place.graph()
        pairs = question_pairs(options, graph, 3000)
        edges = write_edges(place)

        began = time.perf_counter()
        with place.serve("--static") as url, Client(url) as client:
            client.paths(*pairs[0])
            seconds = time.perf_counter() - began
            client.paths_batch(pairs)
            memory = psutil.Process(place.service.pid).memory_info().rss
        show("conceptpath serve --static", f"{seconds:.2f} s; {memory / 1e6:,.0f} MB after {len(pairs):,} pairs")

        began = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-c", BUILD, edges], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as peer:
            peer.stdout.readline()
            peer_seconds, peer_memory = (time.perf_counter() - began, psutil.Process(peer.pid).memory_info().rss)
            peer.kill()
        edges.unlink()
        size = f"{peer_memory / 1e6:,.0f} MB ({peer_memory / memory:.1f}x)"
        show("NetworkX", f"{peer_seconds:.2f} s ({peer_seconds / seconds:.1f}x); {size}")


if __name__ == "__main__":
    main()
