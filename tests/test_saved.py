"""What users stored with an earlier release still opens, and gives the right answers."""

import json
import shutil
from pathlib import Path

import pytest

from conceptpath.graph.walks import WalkPlan
from tests.places import stored_edges

SAVED = Path(__file__).parent / "saved"
COW = "A large farm animal that is kept for its milk."
EDGES = [
    ("aspirin", "is_good_for", "pain", 2),
    ("bank", "HasA", "money", 1.5),
    ("café", "UsedFor", "drink coffee", 1),
    ("cold", "Antonym", "hot", 1),
    ("cow", "AtLocation", "farm", 3),
    ("cow", "CapableOf", "give milk", 2),
    ("cow", "IsA", "animal", 2.5),
    ("hen", "AtLocation", "coop", 2),
    ("hen", "AtLocation", "farm", 1),
    ("revolving door", "AtLocation", "bank", 2),
    ("udder", "UsedFor", "give milk", 1),
]


@pytest.fixture
def saved_embedded(embedded):
    shutil.unpack_archive(SAVED / "home.tar.xz", embedded.home)
    return embedded


@pytest.fixture
def saved_in_format_2(embedded):
    shutil.unpack_archive(SAVED / "home-2.tar.xz", embedded.home)
    return embedded


@pytest.fixture
def saved_on_neo4j(on_neo4j, neo4j_server):
    dump = json.loads((SAVED / "neo4j.json").read_bytes())
    with neo4j_server.driver() as driver, driver.session() as session:
        # Other tests leave today's schema behind, and the graph has to open without it.
        for kind in ("CONSTRAINT", "INDEX"):
            for name in session.run(f"SHOW {kind} YIELD name WHERE name STARTS WITH 'conceptpath'").value():
                session.run(f"DROP {kind} {name}").consume()
        for statement in (*dump["schema"], "CALL db.awaitIndexes(300)"):
            session.run(statement).consume()
        create_nodes = "UNWIND $nodes AS row CREATE (n:$(row.label)) SET n = row.properties RETURN elementId(n)"
        create_edges = """UNWIND $edges AS row
            MATCH (h), (t) WHERE elementId(h) = $ids[row.start] AND elementId(t) = $ids[row.end]
            CREATE (h)-[e:$(row.type)]->(t) SET e = row.properties"""
        ids = session.run(create_nodes, nodes=dump["nodes"]).value()
        session.run(create_edges, edges=dump["edges"], ids=ids).consume()
    return on_neo4j


@pytest.fixture(params=["saved_embedded", "saved_in_format_2", "saved_on_neo4j"])
def saved(request):
    return request.getfixturevalue(request.param)


def test_a_saved_graph_has_its_edges_glosses_walks_and_paths(saved):
    graph = saved.graph()
    assert stored_edges(graph) == EDGES
    assert graph.glosses(["cows", "hen"]) == [COW, None]
    walks = list(graph.walks(WalkPlan(20)))
    assert walks and all(graph.weight(w[0], w[1].lstrip("_"), w[1].startswith("_"), w[2]) for w in walks)
    result = saved.run("paths", "Revolving Doors", "money", "--source", "static", "--json")
    assert json.loads(result.stdout)["paths"][0]["concepts"] == ["revolving door", "bank", "money"]


def test_a_saved_graph_opens_without_its_caches(saved_embedded):
    shutil.rmtree(saved_embedded.home / "index")
    next(saved_embedded.home.glob("graphs/*/*.lbug")).unlink()
    graph = saved_embedded.graph()
    assert stored_edges(graph) == EDGES and graph.glosses(["cow"]) == [COW]


def test_a_load_over_a_saved_graph_keeps_its_glosses(saved):
    saved.load(saved.file("edges.csv", (SAVED / "edges.csv").read_bytes() + b"oak,IsA,tree,1\n"))
    graph = saved.graph()
    assert stored_edges(graph) == sorted([*EDGES, ("oak", "IsA", "tree", 1)]) and graph.glosses(["cow"]) == [COW]


@pytest.fixture
def saved_models(saved_embedded, monkeypatch):
    shutil.unpack_archive(SAVED / "models.tar.xz", saved_embedded.folder)
    monkeypatch.chdir(saved_embedded.folder)  # The generator names its base by a relative path.
    return saved_embedded


def test_a_saved_generator_writes_the_walks_that_it_learnt(saved_models):
    from conceptpath.generator.inference import PathGenerator
    from conceptpath.generator.jobs import Job

    walks = [
        ("hen", "AtLocation", "coop"),
        ("cow", "CapableOf", "give milk", "_UsedFor", "udder"),
        ("revolving door", "AtLocation", "bank", "HasA", "money"),
    ]
    generator = PathGenerator.load(Path("generator.safetensors"), "cpu")
    generator.know(["give milk", "bank", "farm"])
    outcomes = generator.run([Job(walk[0], walk[-1], limit=3) for walk in walks])
    assert [outcome.paths[0].route for outcome in outcomes] == walks


def test_a_saved_task_model_has_all_its_weights_and_gives_the_answers_that_it_learnt(saved_models):
    from safetensors.torch import load_file

    from conceptpath.tasks.qa.model import QaModel

    stored, loaded = load_file("qa/task.safetensors"), QaModel.load(Path("qa"), "cpu").state_dict()
    assert stored and all(loaded[name].equal(weight) for name, weight in stored.items())
    with saved_models.serve("--static") as url:
        result = saved_models.run(
            "qa", "predict", "--model", "qa", "--data", SAVED / "questions.jsonl", "--service", url
        )
    assert result.returncode == 0, result.stderr
    assert Path("predictions.csv").read_text().split() == ["q0,B", "q1,A", "q2,C", "q3,B"]


def test_a_saved_judge_and_task_adapter_give_the_numbers_that_they_gave(saved_models, monkeypatch):
    from conceptpath.judge.model import Judge
    from conceptpath.tasks.dialogue.reader import dialogue_of
    from conceptpath.tasks.dialogue.task import DialogueTask

    monkeypatch.setattr("conceptpath.models.encoder.has_bfloat16", lambda device: False)
    shutil.unpack_archive(SAVED / "adapters.tar.xz")
    logits = Judge.load(Path("judge.safetensors"), "cpu").read(["cow is found at farm", "hen can give milk"])
    assert logits == pytest.approx([-5.8081, -6.1165], abs=1e-3)
    task, model = DialogueTask.load(Path("dialogue.safetensors"), "cpu")
    [verdict] = task.judge(model, [dialogue_of("Ann: The cow is at the farm.", "The hen is hot.")])
    assert verdict.probability == pytest.approx(0.9384, abs=1e-3)
