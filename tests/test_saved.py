"""What users stored with an earlier release still opens, and gives the right answers."""

import json
import shutil
from pathlib import Path

import pytest

from conceptpath.graph.walks import WalkPlan
from tests.places import stored_edges
from tests.saved_graphs import COW, EDGES, SAVED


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
