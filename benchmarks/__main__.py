"""Every benchmark, on both stores and both sizes of graph. It takes about an hour. Arguments are passed on."""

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
    "training",
    "qa",
    "entailment",
    "load",
]

failed = [
    run for run in RUNS if subprocess.call([sys.executable, "-m", *f"benchmarks.{run}".split(), *sys.argv[1:]]) != 0
]
sys.exit(f"Failed: {'; '.join(failed)}." if failed else 0)
