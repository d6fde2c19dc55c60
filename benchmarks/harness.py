"""What the benchmarks share: their inputs, a store to run on, and how results are printed."""

import argparse
import os
import random
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
from platformdirs import user_cache_path

from benchmarks.synthetic import write_full_size
from conceptpath.base.questions import read_questions
from tests.neo4j_server import run_neo4j
from tests.places import Place

WORK = user_cache_path("conceptpath-benchmarks", ensure_exists=True)


def arguments(description, **numbers):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=os.environ.get("CONCEPTPATH_TEST_DATA"), help="the real data")
    parser.add_argument("--size", choices=["subset", "full"], default="subset")
    parser.add_argument("--relations", help="default: commonsense for the subset, all for the full-size file")
    parser.add_argument("--store", choices=["embedded", "neo4j"], default="embedded")
    for name, default in numbers.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    options = parser.parse_args()
    if not options.data:
        parser.error("give --data, or set CONCEPTPATH_TEST_DATA")
    options.data = options.data.resolve()
    options.relations = options.relations or ("all" if options.size == "full" else "commonsense")
    # Only the stores made here are ever touched.
    for name in [name for name in os.environ if name.startswith("CONCEPTPATH_")]:
        del os.environ[name]
    print(f"# {description.splitlines()[0]} {options.size}, --relations {options.relations}, {options.store}")
    return options


def dump_file(options):
    subset = options.data / "conceptnet/english-subset.csv.gz"
    if options.size == "full" and not (WORK / "full.csv.gz").exists():
        write_full_size(subset, WORK / "full.csv.gz")
    return WORK / "full.csv.gz" if options.size == "full" else subset


@contextmanager
def empty_place(options):
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        if options.store == "embedded":
            yield Place(Path(folder), {})
            return
        with run_neo4j(Path(folder), 4) as server, closing(Place(Path(folder), server.environment())) as place:
            place.server = server
            yield place


def ingest(place, options):
    glosses = "--wiktionary", options.data / "wiktionary/english-words.jsonl.gz"
    result = place.run("ingest", dump_file(options), "--relations", options.relations, *glosses)
    assert result.returncode == 0, result.stderr
    return result.stdout


@contextmanager
def loaded_place(options, keep=True):
    """With `keep`, an embedded graph is kept for the next run."""
    if keep and options.store == "embedded":
        (folder := WORK / f"{options.size}-{options.relations}").mkdir(exist_ok=True)
        ingest(place := Place(folder, {}), options)
        yield place
    else:
        with empty_place(options) as place:
            ingest(place, options)
            yield place


def question_pairs(options, graph, count):
    """A fixed sample of CommonsenseQA dev (question concept, choice) pairs, as the graph names them."""
    questions = read_questions(options.data / "commonsenseqa/dev.jsonl")
    matches = [[graph.lookup.match(text) for text in (q.concept, choice)] for q in questions for choice in q.choices]
    pairs = {tuple(graph.lookup.name(match.concept) for match in pair) for pair in matches if all(pair)}
    pairs = sorted(pair for pair in pairs if pair[0] != pair[1])
    return random.Random(0).sample(pairs, min(count, len(pairs)))


def edge_rows(graph):
    """Every assertion as (head, relation, tail, weight), by name."""
    names = graph.lookup.names.to_pylist()
    source, label, target = graph.index.edges()
    keep = source < target
    columns = (column[keep].tolist() for column in (source, label, target, graph.index.weights))
    for one, label, other, weight in zip(*columns, strict=True):
        head, tail = (other, one) if label % 2 else (one, other)
        yield names[head], graph.relations[label // 2], names[tail], weight


def write_edges(place):
    return place.file("edges.tsv", "".join("\t".join(map(str, row)) + "\n" for row in edge_rows(place.graph())))


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def tree_memory(pid):
    """Resident bytes of a process and all that it started."""
    with suppress(psutil.Error):
        return sum(each.memory_info().rss for each in (psutil.Process(pid), *psutil.Process(pid).children(True)))
    return 0


@contextmanager
def peak_memory(pid):
    """Gives a function for the most that a process and all it started have held, sampled ten times a second."""
    samples, done = [tree_memory(pid)], threading.Event()

    def sample():
        while not done.wait(0.1):
            samples.append(tree_memory(pid))

    threading.Thread(target=sample).start()
    try:
        yield lambda: max(*samples, tree_memory(pid))
    finally:
        done.set()


def measured(place, *command):
    """A command's seconds and peak memory."""
    began = time.perf_counter()
    with place.start(*command) as process, peak_memory(process.pid) as peak:
        output, _ = process.communicate()
        assert process.returncode == 0, output
        return time.perf_counter() - began, peak()


def latencies(work, items):
    return np.array([timed(work, *item) for item in items])


def show(label, text):
    print(f"{label:<52}{text}", flush=True)
