"""The compiled search on its own, under rules that treat a relation and its inverse differently."""

import os
import random
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from conceptpath.graph import paths, relations
from conceptpath.graph import search as kernel
from tests.graphs import random_rows
from tests.oracle import cypher_paths


def rules_of(graph, direct_and_trust):
    rules = np.zeros((len(graph.labels), 4))
    for label, (name, inverse) in enumerate(product(graph.relations, (False, True))):
        rules[label, [kernel.DIRECT, kernel.TRUST]] = direct_and_trust(name, inverse)
        rules[label, kernel.NEGATIVE] = paths.denies(name)
        rules[label, kernel.OPPOSITE] = label if name in relations.SYMMETRIC else label ^ 1
    return rules


def found(graph, rules, heads, tails, max_hops, limit):
    """Each path as its score, concepts and labels."""
    index = graph.index
    edges = index.offsets, index.neighbours, index.labels, index.weights
    rows, exact = kernel.search(*edges, rules, np.array(heads), np.array(tails), max_hops, limit, 10**9)
    assert exact
    return [
        (row[kernel.SCORE], cells[kernel.CONCEPTS :][: hops + 1], cells[kernel.LABELS :][:hops])
        for row, cells in zip(rows.tolist(), rows.astype(int).tolist(), strict=True)
        if (hops := cells[kernel.HOPS])
    ]


def every_path(index, rules, heads, tails, max_hops):
    """By brute force, always from the head."""
    trails = [([head], [], 1.0 if head == heads[0] else 0.5) for head in heads]
    for concepts, labels, score in trails:
        for edge in range(*index.offsets[concepts[-1] :][:2]):
            there, label, weight = int(index.neighbours[edge]), int(index.labels[edge]), index.weights[edge]
            route, form = ([*concepts, there], [*labels, label]), 1.0 if there == tails[0] else 0.5
            chain = score * (rules[label, kernel.TRUST] * (weight / (weight + 1)))
            if there in tails and not labels and rules[label, kernel.DIRECT]:
                yield 1 + score * form * weight / 2, *route
            elif there in tails and labels and chain:
                weak = any(rules[used, kernel.NEGATIVE] or used ^ 1 in route[1] for used in route[1])
                yield chain * form - weak, *route
            elif chain and there not in (*concepts, *heads, *tails) and len(route[1]) < max_hops:
                trails.append((*route, chain * (1 / np.sqrt(index.degrees[there] + 20))))


@pytest.mark.parametrize("seed", range(3))
def test_rules_apply_to_labels_as_they_stand_from_head_to_tail(embedded, seed):
    graph, chance = embedded.load_rows(random_rows(seed)), random.Random(seed)
    for _ in range(60):
        rules = rules_of(graph, lambda *_: (chance.choice([0, 1]), chance.choice([0, 0.1, 0.5, 1])))
        concepts = chance.sample(range(graph.record.concepts), 4)
        ends = concepts[: chance.randint(1, 2)], concepts[2 : chance.randint(3, 4)]
        max_hops, limit = chance.randint(1, 4), chance.choice([1, 3, 50])
        # Both ways round, so that the search runs backwards once.
        for heads, tails in (ends, ends[::-1]):
            every = every_path(graph.index, rules, heads, tails, max_hops)
            best = sorted(every, key=lambda path: (-path[0], len(path[1]), *path[1:]))[:limit]
            assert found(graph, rules, heads, tails, max_hops, limit) == best


@pytest.mark.parametrize("direction", ["out", "in"])
def test_a_search_in_one_direction_agrees_with_its_cypher_statement(embedded, direction):
    graph, chance = embedded.load_rows(random_rows(0)), random.Random(0)

    def direct_and_trust(name, inverse):
        allowed = name in relations.SYMMETRIC or inverse == (direction == "in")
        return allowed, allowed * (
            0 if name in graph.record.one_hop else paths.VAGUE_TRUST if name in paths.VAGUE else 1
        )

    for _ in range(5):
        head, tail = chance.sample(range(graph.record.concepts), 2)
        stated, _ = cypher_paths(graph, [head], [tail], 10, 4, direction=direction)
        assert stated == [
            (score, list(map(graph.lookup.name, concepts)), [relations.parse_written(graph.labels[n]) for n in labels])
            for score, concepts, labels in found(graph, rules_of(graph, direct_and_trust), [head], [tail], 4, 10)
        ]


def test_damaged_machine_code_is_compiled_again(tmp_path):
    (script := tmp_path / "double.py").write_text(
        "from conceptpath.graph.compiling import compiled\n"
        "@compiled\ndef double(number): return 2 * number\n"
        "print(double(21), len(double.stats.cache_hits))"
    )

    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True).stdout.split()

    assert run() == ["42", "0"]
    [file] = tmp_path.glob("cache/*/*/*")
    file.write_bytes(file.read_bytes().replace(b"ELF", b"ELK")[:-1])
    assert [run(), run()] == [["42", "0"], ["42", "1"]]
