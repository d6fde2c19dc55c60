"""Subgraphs for CommonsenseQA's training and dev questions, against two NetworkX versions of the same extraction.

`extraction` goes from grounded concepts, with their scores given, to nodes and edges. `in all` adds what the three
share: grounding, scoring, and writing the same JSON Lines, which is checked. The command runs on every question; the
comparison on a sample, or with `--questions 9721` on all. Times are CPU times, and leave out NetworkX's load.
`--cold 1` first runs the command on a graph that has no concept vectors yet, which takes minutes.
"""

import gc
import random
import resource
import time

import conceptpath
from benchmarks.harness import arguments, loaded_place, measured, show
from conceptpath.base.questions import read_questions
from conceptpath.base.records import read_jsonl
from conceptpath.base.writing import write_records
from conceptpath.engine.concept_vectors import ConceptVectors
from conceptpath.engine.node_scores import VectorScorer
from conceptpath.graph.subgraphs import Extractor, ground_question
from conceptpath.tasks.qa.exporting import SUBGRAPHS, subgraph_records
from tests.networkx_subgraphs import PairByPair, Tuned, comparable

MAX_NODES = 200


def spent(work, *given):
    began = time.process_time()
    return work(*given), time.process_time() - began


def children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def command(place, label, data):
    before = children_seconds()
    _, peak = measured(place, "subgraphs", "--data", data, "--out", "subgraphs.jsonl")
    show(f"`conceptpath subgraphs`, {label}", f"{children_seconds() - before:.1f} s, {peak / 1e9:.2f} GB")


def with_networkx(peer, graph, score, questions):
    for question in questions:
        grounded = ground_question(graph.lookup, question.stem, question.concept, question.choices)
        for label, record in zip(question.labels, peer.subgraphs(grounded, score, MAX_NODES), strict=True):
            yield {"id": question.id, "label": label, **record}


def compare(engine, sample, ours, theirs):
    def write(questions):
        write_records(ours, subgraph_records(engine, questions, MAX_NODES, "auto", lambda _: None), SUBGRAPHS)

    def each(seconds):
        return f"{1000 * seconds / len(sample):.2f} ms"

    graph = engine.live.current()
    extractor, score = Extractor(graph), VectorScorer(graph, ConceptVectors(graph, lambda texts: None), {})
    # First, as grounding remembers words, which would favour whatever ran later.
    grounded = [ground_question(graph.lookup, q.stem, q.concept, q.choices) for q in sample]
    scores = {}
    for question in grounded:
        extractor.nodes(question, lambda *given: scores.setdefault(given[0], score(*given)), MAX_NODES)
    write(sample[:1])

    def given(question, concepts):
        return scores[question]

    def extraction(extract):
        return spent(lambda: sum(1 for question in grounded for _ in extract(question, given, MAX_NODES)))[1]

    alone = extraction(lambda *asked: [extractor.edges(nodes.concepts) for nodes in extractor.nodes(*asked)])
    _, in_all = spent(write, sample)
    show(f"ConceptPath, for each of {len(sample):,} questions", f"extraction {each(alone)}; in all {each(in_all)}")
    for label, kind in {"NetworkX, pair by pair": PairByPair, "NetworkX, tuned": Tuned}.items():
        peer, load = spent(kind, graph)
        gc.freeze()  # Or the peer would pay for the collector's passes over its graph.
        _, whole = spent(write_records, theirs, with_networkx(peer, graph, score, sample), SUBGRAPHS)
        for (_, one), (_, other) in zip(read_jsonl(ours), read_jsonl(theirs), strict=True):
            assert comparable(one) == comparable(other), one["id"]
        part = extraction(peer.extract)
        show(
            f"{label} (loads in {load:.1f} s)",
            f"extraction {each(part)} ({part / alone:.1f}x); in all {each(whole)} ({whole / in_all:.1f}x)",
        )


def main():
    options = arguments(__doc__, questions=1000, cold=0)
    files = [options.data / f"commonsenseqa/{split}.jsonl" for split in ("train", "dev")]
    with loaded_place(options) as place:
        data = place.file("questions.jsonl", "".join(file.read_text().rstrip() + "\n" for file in files))
        if options.cold:
            for file in place.home.glob("index/*-vectors-*"):
                file.unlink()
            command(place, "all, making the vectors", data)
        # This makes the vectors and compiles, unless an earlier run has.
        command(place, "one question", place.file("one.csv", "question,a,b\nWhat is wet?,rain,sun"))
        command(place, "all questions", data)
        questions = read_questions(data)
        sample = random.Random(0).sample(questions, min(options.questions, len(questions)))
        with conceptpath.open(place.home) as engine:
            compare(engine, sample, place.folder / "subgraphs.jsonl", place.folder / "networkx.jsonl")


if __name__ == "__main__":
    main()
