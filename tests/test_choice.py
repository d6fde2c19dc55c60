"""Which generator is in use, as graphs and generators come and go."""

import subprocess
import sys

import pytest
import torch

from conceptpath.base.errors import GeneratorUnavailable
from conceptpath.generator.choice import choose, generator_in_use, lacked_relations
from conceptpath.generator.jobs import READY
from conceptpath.generator.saved import GENERATOR, read_header
from conceptpath.graph.record import GraphRecord, Source
from conceptpath.graph.walk_files import GraphOutline


def graph(*sources, **relations):
    fields = {"name": "", "loaded_at": "", "filter": "", "blocklist": "", "one_hop": [], "digest": str(relations)}
    sources = [Source(name=name, sha256="") for name in sources]
    return GraphRecord(**fields, sources=sources, relations=relations, concepts=sum(relations.values()) // 2)


SMALL, LARGE = graph("small.csv", IsA=1500), graph("large.csv", IsA=300_000, Synonym=90_000)


def generator(file, trained_on=None, labels=("IsA",), roles=2000):
    graphs = [GraphOutline.of(trained_on)] if trained_on else []
    record = read_header(READY)[0].model_copy(update={"labels": list(labels), "graphs": graphs})
    GENERATOR.save(file, record, {"roles.counts": torch.ones(roles, dtype=torch.uint8)})
    return file


def test_a_generator_that_took_over_is_used_only_with_that_graph(tmp_path):
    own = generator(tmp_path / "own", SMALL)
    choose(tmp_path, own, "as it won", GraphOutline.of(SMALL))
    assert generator_in_use(tmp_path, SMALL) == (own, "own (trained on small.csv), as it won.")
    for akin in (graph("small.csv", IsA=1400), graph("small.csv", "mine.csv", IsA=1502), graph("new.csv", IsA=1500)):
        assert generator_in_use(tmp_path, akin).file == own
    for other in (LARGE, graph("small.csv", "large.csv", IsA=301_500), graph("other.csv", IsA=1400)):
        file, reason = generator_in_use(tmp_path, other)
        assert file == READY and "own (trained on small.csv) took over on another graph" in reason


def test_it_stays_on_another_graph_whose_relations_the_ready_one_lacks(tmp_path):
    own = generator(tmp_path / "own", labels=["IsA", "treats"])
    choose(tmp_path, own, "as it won", GraphOutline.of(SMALL))
    drugs = graph("drugs.csv", IsA=9000, treats=4000)
    assert generator_in_use(tmp_path, drugs) == (own, "own, as the ready one lacks the graph's relation treats.")


@pytest.mark.parametrize("relations", [{"IsA": 300_000, "treats": 2}, {"treats": 40, "UsedFor": 60}, {"Synonym": 9}])
def test_a_new_relation_does_not_make_up_for_the_rest_of_the_graph(tmp_path, relations):
    new, _ = read_header(generator(tmp_path / "own", labels=["IsA", "treats"]))
    assert not lacked_relations(read_header(READY)[0], new, graph("edges.csv", **relations))


def test_a_generator_that_records_no_graph_is_used_unless_it_knows_almost_none_of_this_one(tmp_path):
    placed = generator(tmp_path / "generator.safetensors")
    assert [generator_in_use(tmp_path, stored).file for stored in (None, SMALL, LARGE)] == [placed, placed, READY]
    assert generator_in_use(tmp_path, LARGE).reason.endswith("knows almost none of the stored graph's concepts.")
    generator(placed, roles=100_000)
    assert generator_in_use(tmp_path, LARGE).file == placed


def test_the_command_switches_on_any_graph_and_loses_no_file(embedded):
    placed, elsewhere = generator(embedded.home / "generator.safetensors"), generator(embedded.folder / "a", roles=9)
    assert "chosen with" in embedded.run("generator", "use", "a").stdout
    content = elsewhere.read_bytes()
    elsewhere.unlink()
    assert generator_in_use(embedded.home, LARGE).file.read_bytes() == content
    embedded.run("generator", "use", "ready").check_returncode()
    assert generator_in_use(embedded.home, SMALL).file == READY and read_header(placed)[1] == 2000


def test_damage_never_hides_which_generator_is_meant(tmp_path):
    choose(tmp_path, own := generator(tmp_path / "own"), "as asked")
    (broken := tmp_path / "broken").write_bytes(own.read_bytes()[:-1] + b"\7")
    with pytest.raises(GeneratorUnavailable, match="damaged"):
        choose(tmp_path, broken, "as asked")
    own.write_bytes(b"\xff" * 20)
    assert generator_in_use(tmp_path, SMALL) == (own, "own, which cannot be read.")
    own.unlink()
    assert generator_in_use(tmp_path, SMALL) == (READY, "The ready generator, as own is gone.")
    (tmp_path / "generator.json").write_text("[1]")
    assert "generator.json is damaged" in generator_in_use(tmp_path, SMALL).reason


def test_the_choice_needs_no_model_library(tmp_path):
    generator(tmp_path / "generator.safetensors")
    script = (
        "import sys, pathlib; sys.modules.update(torch=None, safetensors=None, tokenizers=None)\n"
        "from conceptpath.generator.choice import generator_in_use\n"
        "print(generator_in_use(pathlib.Path(sys.argv[1]), None).reason)"
    )
    reason = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    assert reason == "generator.safetensors, as it is in the home folder.\n"
