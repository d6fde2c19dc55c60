"""Every benchmark, on both stores and both sizes of graph. It takes over an hour. Arguments are passed on."""

import subprocess
import sys
from itertools import product

for store, size, name in product(("embedded", "neo4j"), ("subset", "full"), ("features", "ingest", "walks", "paths")):
    subprocess.check_call([sys.executable, "-m", f"benchmarks.{name}", "--store", store, "--size", size, *sys.argv[1:]])
subprocess.check_call([sys.executable, "-m", "benchmarks.startup", "--size", "full", *sys.argv[1:]])
for name in ("generation", "training", "qa", "entailment", "load"):
    subprocess.check_call([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:]])
