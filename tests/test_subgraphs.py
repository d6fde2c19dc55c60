"""Subgraphs, evidence and the graph itself, as files for other programs."""

import gzip
import json
import random
import runpy
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from pyarrow import parquet
from typer.testing import CliRunner

import conceptpath
from conceptpath import InvalidRequest, ModelUnavailable, Question
from conceptpath.base.errors import BadFile, GraphReplaced
from conceptpath.base.questions import read_questions
from conceptpath.base.writing import write_records
from conceptpath.cli.main import app
from conceptpath.client.subgraphs import SubgraphsQuery
from conceptpath.engine import concept_vectors
from conceptpath.engine.node_scores import VectorScorer
from conceptpath.graph.subgraphs import Extractor, ground_question
from conceptpath.tasks.qa.exporting import SUBGRAPHS, subgraph_records
from tests.engines import static_engine
from tests.graphs import dump_row, random_rows
from tests.networkx_subgraphs import PairByPair, Tuned, comparable
from tests.places import stored_edges

QUESTIONS = [
    {"id": "cow", "question": "What is cheese made of?", "choices": ["milk", "rain", "xyzzy"], "answer": "A"},
    {"id": "wet", "question": "What keeps you dry in the rain?", "choices": ["a cow", "an umbrella"], "answer": "B"},
]
ASKED = [Question(question=each["question"], choices=each["choices"]) for each in QUESTIONS]


def jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def read(path):
    if path.suffix == ".parquet":
        return parquet.read_table(path).to_pylist()
    content = path.read_bytes()
    return list(map(json.loads, (gzip.decompress(content) if path.suffix == ".gz" else content).splitlines()))


def run(place, *words):
    result = CliRunner().invoke(app, list(map(str, words)), env=place.environment, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def triples(record):
    edges = zip(record["heads"], record["relations"], record["tails"], strict=True)
    return {(record["nodes"][head], relation, record["nodes"][tail]) for head, relation, tail in edges}


@pytest.fixture
def data(tmp_path):
    return jsonl(tmp_path / "questions.jsonl", QUESTIONS)


@pytest.fixture(scope="module")
def static(starter):
    with conceptpath.open(starter.home, static=True) as engine:
        yield engine


def test_a_subgraph_has_the_words_what_joins_them_and_every_edge(embedded):
    rows = [
        ("cow", "CapableOf", "give milk", 1),
        ("cows", "AtLocation", "farm", 1),
        ("cheese", "AtLocation", "farm", 1),
        ("cheese", "MadeOf", "milk", 1),
        ("milk", "CreatedBy", "cow", 1),
        ("milk", "RelatedTo", "farm", 1),
        ("cow", "IsA", "animal", 1),
        ("cows", "IsA", "animal", 1),  # Two forms of one word are no path.
        ("cheeses", "IsA", "food", 1),
    ]
    embedded.load_rows(rows)
    with closing(static_engine(embedded)) as engine:
        [found] = engine.subgraphs([Question(question="Is cheese from a cow?", choices=["cow"])])
    assert list(zip(found.nodes, found.kinds, strict=True)) == [
        ("cheese", "question"),
        ("cow", "choice"),
        ("cows", "choice"),
        ("farm", "other"),
        ("milk", "other"),
    ]
    assert triples(vars(found)) == {row[:3] for row in rows[1:5]} | {("farm", "RelatedTo", "milk")}
    assert (len(found.heads), found.scores[-2:], found.scoring) == (5, [1, 1], "graph")


def test_networkx_finds_the_same(embedded):
    chance = random.Random(0)
    for seed, edges in enumerate((15, 25, 45)):
        graph = embedded.load_rows(random_rows(seed, edges=edges))
        names, peers = [*graph.lookup.names.to_pylist(), "xyzzy"], [PairByPair(graph), Tuned(graph)]
        with closing(static_engine(embedded)) as engine:
            for _ in range(60):
                stem, *choices = (", ".join(chance.sample(names, chance.randint(1, most))) for most in (4, 2, 2))
                most = chance.choice([1, 3, 6, 200])
                found = engine.subgraphs([Question(question=stem, choices=choices)], max_nodes=most)
                ours = [comparable(vars(each)) for each in found]
                grounded = ground_question(graph.lookup, stem, None, choices)
                for peer in peers:
                    assert ours == list(
                        map(comparable, peer.subgraphs(grounded, Extractor(graph).score_by_edges, most))
                    )


@pytest.mark.parametrize("scoring", ["auto", "text"])
def test_vectors_score_what_belongs_to_the_question_highest(judged, scoring):
    milk, rain, nothing, cow, umbrella = judged.subgraphs(ASKED, scoring=scoring)

    def score(subgraph):
        return subgraph.scores[subgraph.kinds.index("choice")]

    assert score(milk) > score(rain) and score(umbrella) > score(cow) and "choice" not in nothing.kinds
    assert milk.scoring == {"auto": "concepts"}.get(scoring, scoring)
    [alone] = judged.subgraphs([Question(question=ASKED[1].question, choices=["an umbrella"])], scoring=scoring)
    assert alone.nodes == umbrella.nodes and alone.scores == pytest.approx(umbrella.scores, abs=2e-4)
    [empty] = judged.subgraphs([Question(question="Xyzzy?", choices=["plugh"])], scoring=scoring)
    assert (empty.nodes, empty.heads) == ([], [])
    assert judged.respond(SubgraphsQuery(questions=[], scoring=scoring)).results == []


def test_a_concept_without_a_vector_borrows_one(embedded, monkeypatch):
    hubs = [(head, relation, "tree", 1) for head in ("cat", "dog") for relation in ("IsA", "HasA", "PartOf")]
    rare = [("cats", "IsA", "tree", 1), ("cat and dog", "IsA", "tree", 1), ("tabby", "IsA", "cat", 1)]
    graph = embedded.load_rows([*hubs, *rare, ("alone", "IsA", "apart", 1)])
    monkeypatch.setattr(concept_vectors, "MOST", 3)
    vectors = concept_vectors.ConceptVectors(graph, lambda names: np.eye(len(names), dtype=np.float32))
    concepts = np.array(list(map(graph.lookup.exact, ["cat", "dog", "cats", "cat and dog", "tabby", "alone"])))
    for stem in ("cat", "tabby"):
        scores = VectorScorer(graph, vectors, {})(ground_question(graph.lookup, stem, None, []), concepts)
        assert scores.tolist() == pytest.approx([1, 0, 1, 0.5, 0.5, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"max_nodes": 0}, InvalidRequest, "max_nodes"),
        ({"max_nodes": 1001}, InvalidRequest, "1,000"),
        ({"scoring": "luck"}, InvalidRequest, "scoring"),
        ({"scoring": "text"}, ModelUnavailable, "`graph` does without"),
    ],
)
def test_refusals(static, options, error, message):
    with pytest.raises(error, match=message):
        list(static.subgraphs(ASKED, **options))


def test_any_number_of_questions_is_answered_as_it_is_read(static):
    endless = (ASKED[1] for _ in iter(int, 1))
    found = [subgraph for subgraph, _ in zip(static.subgraphs(endless), range(90), strict=False)]
    assert found == found[:2] * 45


def test_every_format_holds_the_same_records(starter, static, data, tmp_path):
    files = [tmp_path / name for name in ("s.jsonl", "s.jsonl.gz", "s.parquet")]
    for file in files:
        said = run(starter, "subgraphs", "--data", data, "--out", file, "--scoring", "graph")
        assert said == f"Wrote subgraphs for 5 choices of 2 questions to {file}.\n"
    records, *others = map(read, files)
    assert others == [records] * 2
    assert [(each["id"], each["label"]) for each in records if each["correct"]] == [("cow", "A"), ("wet", "B")]
    assert ("cheese", "MadeOf", "milk") in triples(records[0])
    assert all(
        record.items() >= vars(own).items() for record, own in zip(records, static.subgraphs(ASKED), strict=True)
    )


def test_evidence_has_the_triple_the_glosses_and_the_paths(starter, tmp_path):
    questions = [
        {"question": "What does a cow give?", "choices": ["cheese", "milk", "/c/fr/xyzzy"]},
        {"question": "Rain, or a cow?", "question_concept": "rain", "choices": ["plugh", "umbrella"]},
    ]
    data = jsonl(tmp_path / "questions.jsonl", questions)
    for name in ("e.jsonl", "e.parquet"):
        run(starter, "evidence", "--data", data, "--out", tmp_path / name)
    cheese, milk, unknown, unrelated, umbrella = records = read(tmp_path / "e.jsonl")
    assert records == read(tmp_path / "e.parquet")
    assert (milk["id"], milk["label"], milk["correct"], milk["triple"]["relation"]) == ("1", "B", None, "CreatedBy")
    assert cheese["paths"][0]["concepts"] == ["cow", "milk", "cheese"] and "rain" in umbrella["answer_gloss"]
    assert unknown["paths"] == unrelated["paths"] == []
    run(starter, "evidence", "--data", data, "--out", tmp_path / "e.jsonl", "--min-confidence=0.99", "--limit=1")
    strict = [record["paths"] for record in read(tmp_path / "e.jsonl")]
    assert (strict[0], len(strict[1])) == ([], 1)


@pytest.mark.parametrize(
    ("command", "out", "message"),
    [
        ("subgraphs", "s.csv", r"\.jsonl"),
        ("evidence", "e.parquet.gz", r"\.parquet"),
        ("subgraphs", "questions.jsonl", "would overwrite"),
        ("export", "graph.jsonl", r"\.csv"),
    ],
)
def test_an_unfit_out_is_refused(starter, data, tmp_path, command, out, message):
    with pytest.raises(BadFile, match=message):
        run(starter, command, "--out", tmp_path / out, *(["--data", data] if command != "export" else []))
    assert list(tmp_path.iterdir()) == [data] and read(data) == QUESTIONS


@pytest.mark.parametrize("name", ["s.jsonl", "s.parquet"])
def test_a_load_in_the_middle_of_a_run_leaves_the_earlier_file(embedded, tmp_path, name):
    first = embedded.load_rows(random_rows(0)).record.digest
    (tmp_path / "out").mkdir()
    (out := tmp_path / "out" / name).write_text("earlier")
    questions = read_questions(jsonl(tmp_path / "q.jsonl", [{"question": "A cat?", "choices": ["dog", "cup"]}] * 30))
    with closing(static_engine(embedded)) as engine:

        def reload(_):
            if engine.live.record.digest == first:
                embedded.load_rows(random_rows(1))
                engine.live.refresh()

        with pytest.raises(GraphReplaced, match="nothing was written"):
            write_records(out, subgraph_records(engine, questions, 200, "auto", reload), SUBGRAPHS)
    assert [file.read_text() for file in out.parent.iterdir()] == ["earlier"]


def test_the_example_loads_the_file_into_pytorch_geometric(starter, tmp_path):
    example = runpy.run_path(Path(__file__).parents[1] / "examples/load_into_pyg.py")
    nothing = {"id": "empty", "question": "Xyzzy?", "choices": ["plugh", "plover"], "answer": "A"}
    data = jsonl(tmp_path / "questions.jsonl", [*QUESTIONS, nothing])
    for file in (tmp_path / "s.jsonl", tmp_path / "s.parquet"):
        run(starter, "subgraphs", "--data", data, "--out", file, "--scoring", "graph")
        questions, relations = example["load"](file)
        assert list(map(len, questions)) == [3, 2, 2]
        for graph, record in zip((graph for choices in questions for graph in choices), read(file), strict=True):
            assert graph.validate() and graph.x[:, 3].tolist() == pytest.approx(record["scores"])
            edges = zip(*graph.edge_index.tolist(), graph.edge_type.tolist(), strict=True)
            named = {(graph.names[h], relations[r], graph.names[t]) for h, t, r in edges if r < len(relations)}
            assert named == triples(record) and graph.num_edges == 2 * len(named)
    example["torch"].manual_seed(0)
    first, *_, last = example["train"](questions, relations, epochs=10)
    assert last < first


AWKWARD = """head,relation,tail,weight
=1+1,is sum of,+2,1e-7
-1,IsA,@home,0.30000000000000004
"salt, pepper",goes-with,"a ""quoted"" word",2.5
'tis,Synonym,it is; or|not,1
head,relation,tail,1000
/C/FR/chat,RelatedTo,café,1
mice,FormOf,mouse,1
kine,FormOf,cow,1
"""


@pytest.mark.parametrize(("name", "kept"), [("g.csv", None), ("g.tsv.gz", "all")])
def test_an_export_loads_as_the_same_graph(embedded, tmp_path, name, kept):
    dump = embedded.file("dump.csv", dump_row("IsA", "cow", "animal", 3.464) + dump_row("Antonym", "mouse", "cat"))
    embedded.load(embedded.file("own.csv", AWKWARD), dump, relation_filter=kept)
    before = embedded.graph()
    edges, out = stored_edges(before), tmp_path / name
    said = run(embedded, "export", "--out", out)
    assert ("--relations all" in said) == bool(kept) and ("8 assertions and 2 FormOf rows" in said) != bool(kept)
    embedded.load(out, relation_filter=kept)
    after = embedded.graph()
    assert stored_edges(after) == edges and after.record.digest == before.record.digest
    assert not after.hop("cow", "IsA", False, "animal").trusted and after.record.origins == before.record.origins
    assert {("=1+1", "is_sum_of", "+2", 1e-7), ("salt, pepper", "goes_with", 'a "quoted" word', 2.5)} <= set(edges)


def test_no_exported_cell_is_a_formula(embedded, tmp_path):
    embedded.load(embedded.file("own.csv", AWKWARD))
    run(embedded, "export", "--out", tmp_path / "g.csv")
    lines = (tmp_path / "g.csv").read_text().splitlines()
    assert {"_=1+1,is_sum_of,_+2,1e-07,1", "_-1,IsA,_@home,0.30000000000000004,1"} <= set(lines)
