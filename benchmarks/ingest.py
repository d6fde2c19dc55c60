"""`conceptpath ingest`, against decompressing the file, or on Neo4j against one MERGE per edge."""

import random
import shlex
import shutil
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


def measured_ingest(place, options, label):
    command = [*COMMAND, "ingest", dump_file(options), "--relations", options.relations]
    began = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", MEASURE, *command], env=place.environment, text=True)
    seconds = time.perf_counter() - began
    rate = place.store.live().assertions / seconds
    show(label, f"{seconds:.1f} s, {int(output.split()[-1]) / 1e9:.2f} GB peak, {rate:,.0f} edges/s")
    return seconds, rate


def main():
    options = arguments(__doc__, merges=10_000)
    with empty_place(options) as place:
        seconds, cold = measured_ingest(place, options, "conceptpath ingest")
        graph = place.graph()
        hubs = (graph.index.degrees >= 10_000).sum()
        show("graph", f"{graph.record.assertions:,} edges, {graph.record.concepts:,} concepts, {hubs} hubs of 10,000+")
        if options.store == "embedded":
            pipeline = f"gzip -dc {shlex.quote(str(dump_file(options)))} | wc -l"
            unzip = timed(subprocess.check_output, ["sh", "-c", pipeline])
            show("gzip -dc FILE | wc -l", f"{unzip:.1f} s (ingest takes {seconds / unzip:.2f}x that)")
            return
        # That load also paid for the server's start: its JVM was still compiling. The MERGEs do not.
        with place.server.driver() as driver:
            rate = merges_per_second(driver, random.Random(0).sample(list(edge_rows(graph)), options.merges))
            driver.execute_query("MATCH (p:ConceptPath) DELETE p")
        shutil.rmtree(place.home)
        _, warm = measured_ingest(place, options, "the same again, the server now warm")
        show(
            "one MERGE per edge, warm",
            f"{rate:,.0f} edges/s (ingest is {cold / rate:.1f}x cold, {warm / rate:.1f}x warm)",
        )


if __name__ == "__main__":
    main()
