"""The engine in a user's own program."""

import asyncio
import gc
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import pytest

import conceptpath
from conceptpath.generator.choice import choose
from conceptpath.generator.jobs import READY
from conceptpath.graph.walk_files import GraphOutline
from conceptpath.ingest.load import STARTER_ASSERTIONS
from conceptpath.tasks.records import RECORD, ModelRecord
from tests.places import eventually, share_prepared


def test_the_public_names():
    names = "Client Engine Knowledge ConceptPathError Concept Edge Failure Hop Mention Path Paths Stats Term Walk"
    names += " Answer Entailment Evidence Plausibility Question Turn Fact RelatedConcept Subgraph Tail"
    names += " BodyTooLarge GeneratorUnavailable InvalidRequest QueueFull ServiceUnreachable"
    names += " StoreUnavailable UnknownConcept ModelUnavailable Unauthorized"
    assert set(conceptpath.__all__) == set(names.split()) == {*conceptpath.client.__all__, "Engine"}
    assert all(getattr(conceptpath, name) for name in conceptpath.__all__)
    assert conceptpath.__version__ == version("conceptpath")


def test_a_script_with_no_main_guard_loads_models_only_when_it_needs_them(starter, tmp_path):
    (script := tmp_path / "script.py").write_text("""
import sys
import conceptpath
from conceptpath import Client
assert not {"numpy", "pyarrow", "fastapi"} & set(sys.modules)
engine = conceptpath.open()
print(engine.paths("rain", "umbrella", source="static").connected, "torch" in sys.modules)
print(engine.paths("goat", "farm", source="generated", max_hops=1, order="score").paths[0].text)
""")
    result = subprocess.run([sys.executable, script], env=starter.environment, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("True False\na goat is found on a farm\n", "")


def test_it_waits_for_a_graph_and_follows_loads_inside_a_running_event_loop(embedded):
    async def notebook_cell():
        with conceptpath.open(embedded.home, static=True) as engine:
            assert not engine.ready()
            with pytest.raises(conceptpath.StoreUnavailable, match="conceptpath ingest"):
                engine.paths("oak", "tree")
            for trees in (["oak"], ["oak", "elm"]):
                embedded.load_rows([(tree, "IsA", "tree", 1) for tree in trees])
                eventually(lambda: engine.ready() and engine.concept("tree").total == len(trees))  # noqa: B023

    asyncio.run(notebook_cell())


def test_an_engine_that_is_dropped_unclosed_leaves_no_thread(starter):
    before = set(threading.enumerate())
    assert conceptpath.open(starter.home).ready()
    eventually(lambda: (gc.collect(), set(threading.enumerate()) <= before)[1], 20)


def test_two_engines_never_mix_their_answers(starter, embedded, tiny_judge):
    embedded.load_rows([("goat", "HasA", "hoof", 1), ("horse", "HasA", "hoof", 1)])
    share_prepared(embedded.home)

    def middles(engine):
        answers = engine.paths_batch(
            [("cow", tail) for tail in ("barn", "cheese", "foot")], source="generated", order="score"
        )
        return {concept for answer in answers for path in answer.paths for concept in path.concepts[1:-1]}

    with (
        conceptpath.open(starter.home, judge=tiny_judge) as one,
        conceptpath.open(embedded.home, judge=tiny_judge) as other,
        ThreadPoolExecutor() as pool,
    ):
        wide, narrow = pool.map(middles, (one, other))
    assert narrow <= {"hoof"} and len(wide - {"hoof"}) > 2


def test_a_new_graph_brings_the_generator_that_suits_it(embedded):
    own = embedded.home / "own.safetensors"
    first = embedded.load_rows([("oak", "IsA", "tree", 1)]).record
    shutil.copyfile(READY, own)
    choose(embedded.home, own, "as it won", GraphOutline.of(first))
    with conceptpath.open(embedded.home) as engine:
        assert engine.stats().generator.choice.startswith("own.safetensors")
        embedded.load(STARTER_ASSERTIONS)
        eventually(lambda: engine.stats().generator.choice.startswith("The ready generator, as own.safetensors"))


def test_a_qa_model_brings_the_ready_generator_that_it_was_trained_with(starter, tmp_path, tiny_judge):
    released = "7647c96bbc77ca43"
    record = ModelRecord(task="qa", recipe={}, settings={"generator": released}, metrics={}, training={}, files={})
    (tmp_path / RECORD).write_text(record.model_dump_json())
    with conceptpath.open(starter.home, qa_model=tmp_path, judge=tiny_judge) as engine:
        engine.paths("goat", "farm", source="generated", order="score")
        assert engine.stats().generator.weights == released
