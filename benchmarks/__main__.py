"""Every benchmark, on both stores and both sizes of graph. It takes hours. Arguments are passed on.

Given a name first, such as `gpu`, only that one runs.
"""

import subprocess
import sys
from itertools import product

RUNS = [
    *(
        f"{name} --store {store} --size {size}"
        for store, size, name in product(("embedded", "neo4j"), ("subset", "full"), ("features", "ingest", "walks"))
    ),
    "paths --cypher 5",
    "paths --size full --pairs 500 --cypher 0",
    "startup --size full",
    "generation",
    "judging",
    "truth",
    "naturalness",
    "facts",
    "tails",
    "related",
    "subgraphs",
    "node_scores",
    "conceptnet_api --size full",
    "training",
    "qa",
    "knowledge",
    "entailment",
    "stories",
    "load",
]

given = sys.argv[1:]
runs = [given.pop(0)] if given and not given[0].startswith("-") else RUNS
failed = [run for run in runs if subprocess.call([sys.executable, "-m", *f"benchmarks.{run}".split(), *given]) != 0]
sys.exit(f"Failed: {'; '.join(failed)}." if failed else 0)
