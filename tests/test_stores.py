"""The contract that both stores keep."""

import gzip
import shutil
import time

import numpy as np
import pytest

from conceptpath.base.errors import NoGraph
from conceptpath.graph.graph import Edge
from conceptpath.graph.relations import SYMMETRIC
from conceptpath.ingest.load import STARTER_ASSERTIONS, STARTER_GLOSSES
from tests.engines import static_engine
from tests.graphs import dump_row, entry, random_rows
from tests.places import stored_edges

PETS = [("cat", "IsA", "pet", 2.0), ("dog", "IsA", "pet", 3.0), ("pet", "AtLocation", "home", 2.0)]


def test_an_empty_store_says_what_to_run(place):
    with pytest.raises(NoGraph, match="conceptpath ingest"):
        place.graph()


def test_a_load_stores_its_edges_and_records_their_source(place):
    graph = place.load_rows(PETS)
    assert stored_edges(graph) == PETS
    assert (graph.record.format, graph.record.filter, graph.record.concepts) == (2, "commonsense", 4)
    assert graph.record.relations == {"AtLocation": 1, "IsA": 2}
    assert [(source.name, len(source.sha256)) for source in graph.record.sources] == [("edges.csv", 64)]


def test_loading_the_same_input_again_changes_nothing(place):
    record = place.load_rows(PETS).record
    report = place.load(place.folder / "edges.csv")
    assert not report.changed
    assert place.store.live() == record
    assert place.load(place.folder / "edges.csv", relation_filter="IsA").changed


def test_a_load_replaces_the_graph_and_keeps_the_glosses(place):
    place.load_rows(PETS, wiktionary=place.file("w.jsonl", entry("cat", "A feline.") + entry("oak", "A tree.")))
    for weight in (1.0, 2.0, 3.0):
        graph = place.load_rows([("oak", "IsA", "tree", weight)])
    assert stored_edges(graph) == [("oak", "IsA", "tree", 3.0)]
    assert graph.glosses(["oak", "oaks", "tree"]) == ["A tree.", "A tree.", None]

    place.load(place.folder / "edges.csv", wiktionary=place.file("w.jsonl", entry("tree", "A tall plant.")))
    assert place.graph().glosses(["oak", "tree"]) == [None, "A tall plant."]
    assert place.graph().fingerprint != graph.fingerprint


def test_an_open_graph_is_untouched_by_the_next_load(place):
    old = place.load_rows(PETS)
    place.load_rows([("oak", "IsA", "tree", 1)])
    assert stored_edges(old) == PETS


def test_edges_are_ranked_filtered_and_paged(place):
    graph = place.load_rows([*PETS, ("companion", "Synonym", "pet", 1)])
    pet = graph.lookup.match("pet").forms
    ranked = [
        Edge("IsA", True, "dog", 3.0, "pet"),
        Edge("AtLocation", False, "home", 2.0, "pet"),
        Edge("IsA", True, "cat", 2.0, "pet"),
        Edge("Synonym", False, "companion", 1.0, "pet"),
    ]
    assert graph.edges(pet, graph.relations, 0, 1000) == (ranked, 4)
    assert graph.edges(pet, graph.relations, 1, 2) == (ranked[1:3], 4)
    assert graph.edges(pet, graph.relations, 120, 120) == ([], 4)
    assert graph.edges(pet, ["IsA"], 0, 10) == (ranked[::2], 2)


def test_edges_are_those_that_the_store_holds(place):
    graph = place.load_rows(random_rows(3))
    stored = stored_edges(graph)
    for concept, name in enumerate(graph.lookup.names.to_pylist()):
        wanted = [Edge(relation, False, tail, w, name) for head, relation, tail, w in stored if head == name]
        wanted += [Edge(r, r not in SYMMETRIC, head, w, name) for head, r, tail, w in stored if tail == name]
        wanted.sort(key=lambda edge: (-edge.weight, edge.relation, edge.concept, edge.inverse))
        assert graph.edges([concept], graph.relations, 0, 1000) == (wanted, len(wanted))


@pytest.mark.parametrize("damage", ["deleted", "changed"])
def test_the_index_is_read_again_from_the_store(place, damage):
    before = place.load_rows(random_rows(0)).index
    expected = {name: np.array(array) for name, array in vars(before).items()}
    [file] = (place.home / "index").glob("*.arrow")
    content = file.read_bytes()
    file.unlink()
    if damage == "changed":
        file.write_bytes(content[:-900] + bytes(200) + content[-700:])
    for name, array in vars(place.graph().index).items():
        assert np.array_equal(array, expected[name]), name


def test_text_stays_text(place):
    names = ["'}) detach delete n //", "`a`; $graph \\", "<script>", "null", "nan", "none", "naïve 猫"]
    graph = place.load_rows(
        [(name, "IsA", "thing", 1) for name in names],
        wiktionary=place.file("w.jsonl", "".join(entry(name, f"About {name}.") for name in names)),
    )
    assert [edge[0] for edge in stored_edges(graph)] == sorted(names)
    assert graph.glosses(names) == [f"About {name}." for name in names]


def test_a_graph_with_nothing_to_walk_on_loads(place):
    assert stored_edges(place.load_rows([("cold", "Antonym", "hot", 1)])) == [("cold", "Antonym", "hot", 1.0)]


ROW = dump_row("IsA", "oak", "tree")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(ROW.encode() * 5000)[:-40], "bad.csv: the gzip file is truncated"),
        (ROW * 1200 + "/a/x\t/r/IsA\t/c/en/oak\n", "bad.csv, line 1,201: expected 5 tab-separated columns, found 3"),
        (dump_row("IsA", "/c/fr/chat", "pet"), "bad.csv: no usable edge (1 not English)"),
    ],
    ids=["truncated", "malformed", "unusable"],
)
def test_bad_input_is_one_line_and_leaves_the_graph(place, content, cause):
    record = place.load_rows(PETS).record
    place.file("bad.csv", content)
    result = place.run("ingest", "--replace", "bad.csv")
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert line.startswith(cause) and line.endswith("The stored graph is unchanged.")
    assert place.store.live() == record


def test_a_kill_in_mid_load_leaves_the_graph_and_the_next_load_tidies_up(place, request):
    def graphs():
        if place.store.engine == "ladybug":
            return {folder.name for folder in (place.home / "graphs").glob("graph-*")}
        with request.getfixturevalue("neo4j_server").driver() as driver:
            return {row[0] for row in driver.execute_query("MATCH (c:Concept) RETURN DISTINCT c.graph").records}

    old = place.load_rows(PETS).record
    place.file("big.csv", "".join(f"c{n},IsA,c{n // 3}\n" for n in range(1, 120_000)))
    with place.start("ingest", "--replace", "big.csv") as process:
        while len(graphs()) < 2 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert len(graphs()) == 2
    assert place.store.live() == old
    shutil.rmtree(place.home / "index")
    assert stored_edges(place.graph()) == PETS

    new = place.load_rows(PETS[:2]).record
    assert graphs() == {old.name, new.name}


def test_of_two_loads_at_once_neither_is_lost(place):
    def at_once(names, *options):
        for name in names:
            place.file(f"{name}.csv", "".join(f"{name}{n},IsA,{name}{n // 3}\n" for n in range(1, 5001)))
        loads = [place.start("ingest", f"{name}.csv", *options) for name in names]
        return sorted(process.communicate()[0] for process in loads)

    loaded, refused = at_once("ab")
    assert loaded.startswith("Loaded") and refused.startswith("This load would drop")
    assert all(output.startswith("Added") for output in at_once("cd", "--add"))
    edges = stored_edges(place.graph())
    assert len(edges) == 15_000 and {edge[0][0] for edge in edges} - {"a", "b"} == {"c", "d"}


def test_both_stores_give_equal_answers(embedded, on_neo4j):
    def answers(place):
        place.load(STARTER_ASSERTIONS, wiktionary=STARTER_GLOSSES)
        shutil.rmtree(place.home / "index")
        service = static_engine(place)
        names = service.live.current().lookup.names.to_pylist()[::16]
        try:
            return (
                service.stats().model_dump(exclude={"store", "loaded_at"}),
                service.paths_batch(zip(names, reversed(names), strict=True), max_hops=4),
                [service.concept(name, limit=5, offset=1) for name in names],
                service.walks(2000, seed=5, holdout=True),
                service.walks(200, starts=["rain", "dogs"]),
            )
        finally:
            service.close()

    assert answers(embedded) == answers(on_neo4j)
