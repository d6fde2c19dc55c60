"""`conceptpath ingest`, against decompressing the file, or on Neo4j against one MERGE per edge."""

import random
import shlex
import subprocess
import sys
import time

from benchmarks.harness import arguments, dump_file, edge_rows, empty_place, show, timed
from tests.places import COMMAND

# Reports the peak memory of the command that it runs, from a process too small to count.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""
MERGE = """
MERGE (h:Merged {name: $head}) MERGE (t:Merged {name: $tail})
MERGE (h)-[e:`RELATION`]->(t) SET e.weight = $weight
"""


def merges_per_second(driver, rows):
    driver.execute_query("CREATE CONSTRAINT FOR (c:Merged) REQUIRE c.name IS UNIQUE")
    with driver.session() as session:

        def merge(some):
            for head, relation, tail, weight in some:
                session.run(MERGE.replace("RELATION", relation), head=head, tail=tail, weight=weight).consume()

        merge(rows[: len(rows) // 2])  # Compiles the queries and warms the server.
        return len(rows) / 2 / timed(merge, rows[len(rows) // 2 :])


def main():
    options = arguments(__doc__, merges=10_000)
    file = dump_file(options)
    with empty_place(options) as place:
        began = time.perf_counter()
        command = [sys.executable, "-c", MEASURE, *COMMAND, "ingest", file, "--relations", options.relations]
        output = subprocess.run(command, env=place.environment, check=True, stdout=subprocess.PIPE, text=True).stdout
        seconds = time.perf_counter() - began
        graph = place.graph()
        edges = graph.record.assertions
        hubs = (graph.index.degrees >= 10_000).sum()
        show("graph", f"{edges:,} edges, {graph.record.concepts:,} concepts, {hubs} hubs of 10,000+")
        show(
            "conceptpath ingest",
            f"{seconds:.1f} s, {int(output.split()[-1]) / 1e9:.2f} GB peak, {edges / seconds:,.0f} edges/s",
        )
        if options.store == "embedded":
            unzip = timed(subprocess.check_output, ["sh", "-c", f"gzip -dc {shlex.quote(str(file))} | wc -l"])
            show("gzip -dc FILE | wc -l", f"{unzip:.1f} s (ingest takes {seconds / unzip:.2f}x that)")
        else:
            with place.server.driver() as driver:
                rate = merges_per_second(driver, random.Random(0).sample(list(edge_rows(graph)), options.merges))
            show("one MERGE per edge", f"{rate:,.0f} edges/s (ingest is {edges / seconds / rate:.1f}x)")


if __name__ == "__main__":
    main()
