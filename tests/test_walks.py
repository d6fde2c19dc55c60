import json
from collections import Counter
from itertools import pairwise

import pytest

from conceptpath.base.errors import BadFile, InvalidRequest
from conceptpath.graph.holdout import Split
from conceptpath.graph.terms import lemma
from conceptpath.graph.walk_files import read_record, read_walks
from conceptpath.graph.walks import WalkPlan
from tests.graphs import random_rows
from tests.places import stored_edges


@pytest.mark.parametrize("seed", range(3))
def test_walks_keep_the_rules(place, seed):
    graph = place.load_rows(random_rows(seed, edges=60))
    hops = set()
    for head, relation, tail, _ in stored_edges(graph):
        hops |= {(head, relation, tail), (tail, relation if relation == "RelatedTo" else f"_{relation}", head)}
    walks = list(graph.walks(WalkPlan(2400, seed)))
    assert Counter(len(walk) // 2 for walk in walks) == {1: 1000, 2: 800, 3: 600}
    for walk in walks:
        used = [label.lstrip("_") for label in walk[1::2]]
        assert all(tuple(walk[place : place + 3]) in hops for place in range(0, len(walk) - 1, 2))
        assert len(set(walk[::2])) == len(walk[::2]) and len(set(used)) == len(used)
        assert not {"Synonym", "Antonym"} & set(used)
        assert "NotDesires" not in used or len(used) == 1
    assert any("NotDesires" in walk for walk in walks)


def assert_distribution(samples, expected):
    counts = Counter(samples)
    assert counts.keys() == expected.keys()
    total = sum(counts.values())
    # Pearson's statistic. For these few cells, 22 is beyond the 99.9th percentile.
    assert sum((counts[key] - total * share) ** 2 / (total * share) for key, share in expected.items()) < 22


def test_a_step_picks_a_neighbour_uniformly_and_then_a_relation(place):
    rows = [("hub", name, "many", 9) for name in ("IsA", "HasA", "UsedFor")] + [("hub", "IsA", "one", 1)]
    graph = place.load_rows([*rows, ("other", "PartOf", "hub", 1), ("hub", "Antonym", "never", 1)])
    walks = graph.walks(WalkPlan(6000, shares=[1], starts=[graph.lookup.exact("hub")]))
    many = {(name, "many"): 1 / 9 for name in ("IsA", "HasA", "UsedFor")}
    assert_distribution((tuple(w[1:]) for w in walks), many | {("IsA", "one"): 1 / 3, ("_PartOf", "other"): 1 / 3})


def test_a_later_step_avoids_used_relations_without_bias(place):
    rows = [("start", "PartOf", "gate", 1), ("gate", "Causes", "hub", 1), ("hub", "AtLocation", "start", 1)]
    rows += [(f"decoy {n}", name, "hub", 1) for n in range(40) for name in ("Causes", "PartOf")]
    rows += [
        ("hub", "AtLocation", "a", 1),
        ("hub", "HasA", "b", 1),
        ("hub", "UsedFor", "b", 1),
        ("c", "UsedFor", "hub", 1),
    ]
    graph = place.load_rows(rows)
    walks = graph.walks(WalkPlan(5000, shares=[0, 0, 1], starts=[graph.lookup.exact("start")]))
    ends = [tuple(walk[5:]) for walk in walks if walk[2] == "gate"]
    expected = {("AtLocation", "a"): 1 / 3, ("HasA", "b"): 1 / 6, ("UsedFor", "b"): 1 / 6, ("_UsedFor", "c"): 1 / 3}
    assert_distribution(ends, expected)


def test_a_seed_gives_the_same_walks_at_any_batch_size(place):
    graph = place.load_rows(random_rows(0))
    walks = list(graph.walks(WalkPlan(200, 7)))
    assert list(graph.walks(WalkPlan(200, 7), batch=23)) == walks
    assert list(graph.walks(WalkPlan(200, 8))) != walks


def test_held_out_pairs_are_in_no_walk_even_as_inflected_twins(place):
    rows = [(f"cat {n}", "IsA", f"dog {n % 7}", 1) for n in range(300)]
    graph = place.load_rows(
        rows + [(f"dogs {n % 7}", "HasA", f"cats {n}", 1) for n in range(300)], relation_filter="all"
    )

    def pairs(walks):
        return {frozenset(map(lemma, pair)) for walk in walks for pair in pairwise(walk[::2])}

    calibration, test = pairs(graph.held_out(Split.CALIBRATION)), pairs(graph.held_out(Split.TEST))
    assert calibration and test and not calibration & test
    everything = pairs(graph.walks(WalkPlan(5000, shares=[1])))
    assert everything - pairs(graph.walks(WalkPlan(5000, shares=[1], holdout=True))) == calibration | test


def test_a_length_that_the_graph_cannot_give_is_refused(embedded):
    graph = embedded.load_rows([("cat", "IsA", "pet", 1), ("dog", "IsA", "pet", 1)])
    with pytest.raises(InvalidRequest, match="2 hops"):
        graph.walks(WalkPlan(10))


def test_the_command_writes_walks_and_records_the_split(starter, tmp_path):
    out = tmp_path / "walks.tsv"
    result = starter.run("walks", "--count", 240, "--seed", 1, "--holdout", "--out", out)
    assert "100 of 1, 80 of 2, 60 of 3 hops" in result.stdout
    graph = starter.graph()
    assert read_walks(out) == list(graph.walks(WalkPlan(240, 1, holdout=True)))
    assert read_record(out).test == graph.held_out(Split.TEST)
    out.write_text(out.read_text() + "rain\t_Causes\tcloud\n")
    assert read_record(out) is None


def test_local_walks_start_at_the_concepts_of_the_questions(starter, tmp_path):
    questions = [
        {"question": {"stem": "Why umbrellas?", "question_concept": "rain", "choices": ["the cheese", "rain"]}},
        {"question_stem": "What is it?", "choices": {"text": ["xyzzy", "some honey"]}},
    ]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, questions)))
    starter.run("walks", "--count", 200, "--from", tmp_path / "q.jsonl", "--out", tmp_path / "w.tsv")
    assert {walk[0] for walk in read_walks(tmp_path / "w.tsv")} == {"umbrella", "rain", "cheese", "honey"}


@pytest.mark.parametrize("line", ["a\tIsA", "a,IsA,b", "a\t\tb", "a\tIs`A\tb"])
def test_a_bad_walk_names_its_line(tmp_path, line):
    (tmp_path / "w.tsv").write_text(f"a\tIsA\tb\n{line}\n")
    with pytest.raises(BadFile, match="line 2"):
        read_walks(tmp_path / "w.tsv")


def test_only_a_file_is_ever_replaced(starter, tmp_path):
    result = starter.run("walks", "--count", 10, "--out", tmp_path)
    assert (result.returncode, result.stderr) == (1, f"{tmp_path}: expected a file, not a folder or a device.\n")
