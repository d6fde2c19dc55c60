"""Training and decoding, on a GPT-2 small enough to learn a toy graph in seconds."""

import random
import subprocess
import sys
from itertools import pairwise
from math import exp

import pytest
import torch
from safetensors.torch import load_file
from typer.testing import CliRunner

from conceptpath.base.caches import cache_folder
from conceptpath.base.errors import BadFile, DeviceUnavailable, GeneratorUnavailable, NewerFormat
from conceptpath.base.files import checksum
from conceptpath.cli.main import app
from conceptpath.generator.choice import choose, generator_in_use
from conceptpath.generator.contest import challenge
from conceptpath.generator.inference import PathGenerator
from conceptpath.generator.jobs import READY, Job
from conceptpath.generator.network import NOTHING, Forest
from conceptpath.generator.roles import roles_of
from conceptpath.generator.saved import GENERATOR, GeneratorRecord, Training
from conceptpath.generator.train import Recipe, prepare, saved_tensors, train_generator
from conceptpath.graph.holdout import Split
from conceptpath.graph.relations import SYMMETRIC
from conceptpath.graph.terms import lemma
from conceptpath.graph.walk_files import WalkRecord, read_walks, write_walks
from conceptpath.ingest.load import STARTER_ASSERTIONS
from conceptpath.models.loop import Budget
from tests.neo4j_server import free_port
from tests.random_models import write_tiny_gpt2
from tests.test_caches import DAMAGE

TOY = ["cow\tCapableOf\tgive milk\t_UsedFor\tudder", "cow\tAtLocation\tfarm", "bee\tIsA\tinsect\tHasA\twing"]
TOY += ["hen\tAtLocation\tcoop", "oak\tIsA\ttree"]


def write_tiny_base(folder, seed=0):
    return write_tiny_gpt2(folder, [" ".join(TOY).replace("\t", " ")], seed)


def printed(place, *arguments):
    """By a command in this process, which has imported PyTorch already."""
    variables = {"CONCEPTPATH_HOME": str(place.home)}
    result = CliRunner().invoke(app, list(map(str, arguments)), env=variables, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return write_tiny_base(tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    (file := tmp_path_factory.mktemp("toy") / "walks.tsv").write_text("\n".join(TOY * 8))
    return file


@pytest.fixture(scope="module")
def walks(starter, tmp_path_factory):
    file = tmp_path_factory.mktemp("walks") / "walks.tsv"
    printed(starter, "walks", "--count", 2000, "--holdout", "--out", file)
    return file


@pytest.fixture(scope="module")
def trained(base, walks):
    """Barely trained, so that it is the decoder and not the model that keeps the rules."""
    out = walks.with_name("generator.safetensors")
    train_generator([walks], Recipe(base), Budget(steps=3), out, walks.parent, "cpu")
    return out


def train(base, toy, folder, steps, **recipe):
    out = folder / "generator.safetensors"
    train_generator([toy], Recipe(base, batch_size=8, learning_rate=3e-3, **recipe), Budget(steps), out, folder, "cpu")
    return out


@pytest.mark.parametrize("rank", [None, 16], ids=["full", "adapter"])
def test_training_learns_the_walks(base, toy, tmp_path, rank):
    generator = PathGenerator.load(train(base, toy, tmp_path, 250, rank=rank))
    generator.know(["give milk", "insect"])
    walks = read_walks(toy)[: len(TOY)]
    outcomes = generator.run([Job(walk[0], walk[-1], limit=3) for walk in walks])
    assert [list(outcome.paths[0].route) for outcome in outcomes] == walks
    true, false = generator.run([Job("hen", "coop"), Job("hen", "farm")])
    assert true.paths[0].confidence > 0.5 > false.paths[0].confidence


def test_a_mistake_is_unlearnt_in_both_directions(base, tmp_path):
    walks = [["cow", "AtLocation", "farm"], ["cow", "IsA", "farm"]] * 8

    def chances(mistakes):
        record = WalkRecord(graph="", seed=0, counts=[16], starts=None, holdout=None, mistakes=mistakes)
        write_walks(file := tmp_path / "walks.tsv", walks, record)
        generator = PathGenerator.load(train(base, file, tmp_path, 80))
        readings = generator.read_pairs([("cow", "farm"), ("farm", "cow")])
        return [
            exp(r.arrival[generator.spelling.numbers[label]])
            for r, label in zip(readings, ("IsA", "_IsA"), strict=True)
        ]

    assert min(chances([])) > 0.35 and max(chances([["cow", "IsA", "farm"]])) < 0.3


def test_training_goes_on_from_a_generator_whose_relations_and_words_differ(base, toy, tmp_path):
    parent = train(base, toy, tmp_path / "parent", 30)
    (more := tmp_path / "more.tsv").write_text("\n".join([*TOY, "ant\tCauses\tbite\tcures\titch"]))
    child = tmp_path / "child.safetensors"
    train_generator([more], Recipe(learning_rate=1e-9, start=parent), Budget(1), child, tmp_path, "cpu")
    said = []
    for generator in (PathGenerator.load(file, "cpu", "float32") for file in (parent, child)):
        [reading] = generator.read_pairs([("cow", "farm")], sharpened=False)
        first, second = (generator.spelling.numbers[label] for label in ("AtLocation", "_UsedFor"))
        said.append([reading.linked, *(row[first] - row[second] for row in (reading.arrival, reading.onward))])
    assert said[1] == pytest.approx(said[0], abs=1e-3)
    assert "_cures" in generator.spelling.labels


def test_going_on_from_a_generator_with_a_few_walks_keeps_what_it_knew(trained, tmp_path):
    (few := tmp_path / "few.tsv").write_text("aspirin\ttreats\theadache")
    train_generator([few], Recipe(start=trained), Budget(1), tmp_path / "child", tmp_path, "cpu")
    (parent, before), (child, after) = map(GENERATOR.load, (trained, tmp_path / "child"))
    assert set(child.labels) == {*parent.labels, "treats", "_treats"}
    assert after["additions.vocabulary"].tolist() == before["additions.vocabulary"].tolist()
    roles, inherited = roles_of(after, child.labels), roles_of(before, parent.labels)
    assert inherited <= roles and sorted(label for _, label in roles - inherited) == ["_treats", "treats"]
    assert (child.calibration, child.graphs) == (parent.calibration, parent.graphs)


def test_a_generator_takes_over_only_if_it_does_as_well(base, walks, trained, starter, tmp_path):
    graph, better = starter.graph(), tmp_path / "better"
    train_generator([walks], Recipe(start=trained, learning_rate=1e-9), Budget(1), tmp_path / "same", tmp_path, "cpu")
    # It has been shown the answers, which its record does not admit.
    answers = "\n".join("\t".join(pair) for pair in graph.held_out(Split.TEST))
    (shown := tmp_path / "shown.tsv").write_text(answers)
    train_generator([shown], Recipe(learning_rate=3e-3, start=trained), Budget(60), better, tmp_path, "cpu")
    choose(tmp_path, trained, "at first")
    assert "--holdout" in challenge(better, [shown], trained, graph, tmp_path, "cpu").reason
    assert "may have seen" in challenge(tmp_path / "same", [walks], better, graph, tmp_path, "cpu").reason

    for new, takes_over, in_use in (("same", True, "same"), ("better", True, "better"), ("same", False, "better")):
        verdict = challenge(tmp_path / new, [walks], None, graph, tmp_path, "cpu")
        assert verdict.figures and verdict.takes_over == takes_over
        assert generator_in_use(tmp_path, graph.record).file == tmp_path / in_use


def test_on_a_tiny_graph_only_its_relations_let_a_generator_take_over(base, trained, embedded):
    graph = embedded.load_rows([("aspirin", "treats", "headache", 1), ("aspirin", "IsA", "drug", 1)])
    assert "too few held-out pairs" in challenge(trained, [], None, graph, embedded.home, "cpu").reason
    assert generator_in_use(embedded.home, graph.record).file == READY
    own = train(base, embedded.file("own.tsv", "headache\t_treats\taspirin\tIsA\tdrug"), embedded.folder, 1)
    assert challenge(own, [], None, graph, embedded.home, "cpu").takes_over
    assert generator_in_use(embedded.home, graph.record).reason.endswith("lacks the graph's relation treats.")


def test_decoding_computes_what_training_does(base, walks, tmp_path):
    """Packed rows through Transformers and PEFT, against the token tree with the adapter merged."""
    model, spelling, examples, digest = prepare(read_walks(walks), Recipe(base, batch_size=12))
    for name, parameter in model.named_parameters():
        if "lora_" in name:
            parameter.data = (0.05 * torch.randn_like(parameter)).half().float()
    training = Training(walks=0, seen=0, steps=0, seconds=0, holdout=None)
    record = GeneratorRecord(base=base, base_digest=digest, rank=16, labels=spelling.labels, training=training)
    batch = examples.batch(0)
    expected = model.states(batch).detach()[batch.positions > 0]

    seen = batch.mask[:, 0][batch.positions > 0]  # (tokens, length)
    rows = batch.tokens[(batch.positions > 0).nonzero()[:, 0]]
    sequences = [row[mask][1:].tolist() for row, mask in zip(rows, seen, strict=True)]
    # Each is computed whole, and also as a start that is continued by up to three tokens.
    cuts = [max(len(tokens) - 1 - at % 3, 0) for at, tokens in enumerate(sequences)]
    rests = torch.tensor([[*tokens[cut:], NOTHING, NOTHING][:3] for tokens, cut in zip(sequences, cuts, strict=True)])
    tensors = saved_tensors(model, read_walks(walks), spelling.labels)
    for precision, tolerance in (("float32", 1e-4), ("int8", 0.2), ("bfloat16", 0.2)):
        forest = Forest(PathGenerator(record, tensors, "cpu", precision).network, 2)
        starts = forest.add([tokens[:cut] for tokens, cut in zip(sequences, cuts, strict=True)])
        continued = forest.extend(forest.tensor([trail[-1] for trail in starts]), rests)
        for nodes in (continued, [trail[-1] for trail in forest.add(sequences)]):
            assert (forest.states[nodes] - expected).abs().max() < tolerance


def random_jobs(names, labels):
    chance = random.Random(0)
    for _ in range(60):
        head, tail = chance.sample([*names[:200], "flux capacitor", "猫", "<|endoftext|>", "long " * 40], 2)
        relations = frozenset(chance.sample(labels, 6)) if chance.random() < 0.3 else None
        job = Job(head, tail, chance.choice([1, 2, 10, 40]), chance.randint(1, 4), relations, chance.random() < 0.2)
        yield job._replace(direction=chance.choice(["both", "both", "out", "in"]))


def test_every_path_keeps_the_rules(trained, starter):
    generator, known = PathGenerator.load(trained), starter.graph().intermediates()
    generator.know(known)
    jobs = list(random_jobs(known, relations := sorted(generator.description.relations)))
    for job, outcome in zip(jobs, generator.run(jobs), strict=True):
        assert len({path.route for path in outcome.paths}) == len(outcome.paths) <= job.limit
        assert len(outcome.paths) == job.limit or job.relations or job.max_hops == 1
        assert all(a.score >= b.score and a.confidence >= b.confidence for a, b in pairwise(outcome.paths))
        for route, _, confidence in outcome.paths:
            used = [label.lstrip("_") for label in route[1::2]]
            assert (route[0], route[-1]) == (job.head, job.tail) and 0 <= confidence <= 1
            assert len(set(used)) == len(used) <= job.max_hops
            assert set(used) <= (job.relations or set(relations))
            inverses = {label.startswith("_") for label in route[1::2] if label not in SYMMETRIC}
            assert job.direction == "both" or inverses <= {job.direction == "in"}
            assert len(used) == 1 or not any(name.startswith("Not") for name in used)
            assert len(set(map(lemma, route[::2]))) == len(route[::2])
            assert job.new_concepts or set(route[2:-1:2]) <= set(known)


def test_a_direction_leaves_open_every_relation_that_goes_that_way(base, tmp_path):
    (file := tmp_path / "walks.tsv").write_text("cow\tRelatedTo\tfarm\t_AtLocation\then")
    generator = PathGenerator.load(train(base, file, tmp_path, 1), "cpu", "float32")
    assert generator.description.relations == {"RelatedTo", "AtLocation"}
    outcomes = generator.run([Job("rain", "umbrella", 9, 1, direction=direction) for direction in ("out", "in")])
    labels = [{path.route[1] for path in outcome.paths} for outcome in outcomes]
    assert labels == [{"RelatedTo", "AtLocation"}, {"RelatedTo", "_AtLocation"}]


def test_the_record_says_how_it_was_trained_and_calibrated(trained, starter):
    record, tensors = GENERATOR.load(trained)
    assert (record.format, record.rank, record.training.seen, record.training.holdout) == (1, 16, 96, "lemma-pairs-1")
    assert record.calibration.pairs > 10
    assert [graph.digest for graph in record.graphs] == [starter.graph().record.digest]
    assert not any("wte" in name for name in tensors)


def test_a_killed_run_resumes_to_the_same_weights_and_spares_the_generator_in_use(base, toy, tmp_path, monkeypatch):
    whole = load_file(train(base, toy, tmp_path / "whole", 12))
    in_use = train(base, toy, tmp_path, 1).read_bytes()
    monkeypatch.setattr("conceptpath.models.loop.CHECKPOINT_SECONDS", 0)
    step, steps = torch.optim.AdamW.step, []

    def interrupted(optimizer):
        steps.append(step(optimizer))
        if len(steps) == 8:
            raise KeyboardInterrupt

    monkeypatch.setattr(torch.optim.AdamW, "step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(base, toy, tmp_path, 12)
    assert (tmp_path / "generator.safetensors").read_bytes() == in_use
    resumed = load_file(train(base, toy, tmp_path, 12))
    assert len(steps) == 8 + 5
    assert all(torch.allclose(resumed[name], whole[name], atol=1e-3) for name in whole)
    assert not list(tmp_path.glob("generator-*"))


def test_a_damaged_checkpoint_is_named(base, toy, tmp_path, monkeypatch):
    monkeypatch.setattr("pathlib.Path.unlink", lambda *arguments, **options: None)
    train(base, toy, tmp_path, 1)
    next(tmp_path.glob("generator-*")).write_bytes(b"damaged")
    with pytest.raises(BadFile, match="checkpoint is damaged"):
        train(base, toy, tmp_path, 2)


def test_the_command_trains_for_a_time_and_a_weak_result_is_saved_but_not_used(base, walks, embedded, starter):
    embedded.load(STARTER_ASSERTIONS)
    # The ready generator is then put into 8 bits once for all tests.
    cache_folder(starter.home).mkdir(exist_ok=True)
    cache_folder(embedded.home).symlink_to(cache_folder(starter.home))
    options = "--walks", walks, "--model", base, "--minutes", 0.01, "--device", "cpu"
    output = printed(embedded, "generator", "train", *options)
    assert "100%" in output and "saved the generator" in output
    [file] = embedded.home.glob("generators/*")
    record, _ = GENERATOR.load(file)
    assert record.training.seconds >= 0.6 and record.base == base
    *_, new, ready, verdict, advice = output.splitlines()
    assert float(new.split()[-1]) < float(ready.split()[-1]) and verdict.startswith("It is not in use, as it did worse")
    assert advice.endswith(f"conceptpath generator use {file}")
    assert generator_in_use(embedded.home, embedded.graph().record).file == READY


@pytest.mark.slow
def test_two_processes_train_one_generator(base, toy, embedded):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--master-addr", "127.0.0.1"]
    command = [*launch, "--master-port", str(free_port()), "-m", "conceptpath.cli", "generator", "train"]
    command += ["--walks", toy, "--model", base, "--steps", "5", "--batch-size", "4", "--device", "cpu"]
    result = subprocess.run(command, env=embedded.environment, capture_output=True, text=True, timeout=300)
    assert result.stdout.count("saved the generator") == 1, result.stderr
    assert GENERATOR.load(*embedded.home.glob("generators/*"))[0].training.seen == 5 * 4 * 2


def test_a_damaged_or_newer_file_is_refused(trained, tmp_path):
    content, file = trained.read_bytes(), tmp_path / "generator.safetensors"
    for damaged in (b"", content[:-100], content[:-400] + b"\x01" * 400):
        file.write_bytes(damaged)
        with pytest.raises(GeneratorUnavailable, match="damaged"):
            PathGenerator.load(file)
    record, tensors = GENERATOR.load(trained)
    GENERATOR.save(file, record.model_copy(update={"format": 2}), tensors)
    with pytest.raises(NewerFormat):
        PathGenerator.load(file)


def test_a_cached_generator_gives_the_same_paths_and_a_damaged_cache_is_made_again(trained, starter, tmp_path):
    known = starter.graph().intermediates()

    def outcomes(cache, concepts=known):
        (generator := PathGenerator.load(trained, "cpu", cache=cache)).know(concepts)
        return generator.run([Job("rain", "umbrella", 40, vectors=True)])

    wanted = outcomes(None)
    assert outcomes(tmp_path) == outcomes(tmp_path) == wanted
    assert outcomes(tmp_path, known[::2]) == outcomes(None, known[::2]) != wanted
    assert outcomes(trained / "not a folder") == wanted
    for name, damage in DAMAGE.items():
        outcomes(cache := tmp_path / name)
        for file in list(cache.iterdir()):
            damage(file)
        assert outcomes(cache) == wanted
        assert sum(file.is_file() and file.stem.endswith(checksum(file)) for file in cache.iterdir()) == 2


def test_an_adapter_is_not_put_on_another_base(trained, tmp_path):
    record, tensors = GENERATOR.load(trained)
    with pytest.raises(GeneratorUnavailable, match="trained on other weights"):
        PathGenerator(record.model_copy(update={"base": write_tiny_base(tmp_path, seed=1)}), tensors)


def test_an_absent_device_is_refused(trained, starter):
    with pytest.raises(DeviceUnavailable, match="--device cpu"):
        PathGenerator.load(trained, "cuda:99")
    result = starter.run("serve", "--port", 0, "--generator", trained, "--device", "cuda:99")
    assert result.returncode == 1 and result.stderr.splitlines()[-1].startswith("The device cuda:99")


def test_evaluate_prints_the_generator_beside_its_baselines(trained, starter):
    output = printed(starter, "generator", "evaluate", "--generator", trained, "--untuned-pairs", 3)
    rows = {line[:28].strip(): line[28:].split() for line in output.splitlines()}
    assert rows["arrives"][0] == rows["keeps rules"][0] == "100.0%"
    assert float(rows["embedding similarity"][0]) > 0.6
    assert {"generator", "untuned, on 3 pairs", "most frequent relation", "held out hops"} <= rows.keys()
