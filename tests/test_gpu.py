"""Decoding, judging and training on each device. The CPU runs the same code as a GPU, whose tests skip without one.

Nothing here needs a store or the network, so on a bare machine: pytest --noconftest tests/test_gpu.py
"""

import random
import subprocess
import sys
from collections import Counter
from itertools import permutations, product
from math import log

import numpy as np
import pytest
import torch
from torch.nn.functional import logsigmoid
from torch.overrides import TorchFunctionMode

from conceptpath.generator.decoding import EXTRA_HOP
from conceptpath.generator.inference import PathGenerator
from conceptpath.generator.jobs import Job
from conceptpath.generator.roles import sharpen
from conceptpath.generator.saved import GeneratorRecord, Training
from conceptpath.generator.train import Recipe, prepare, saved_tensors
from conceptpath.graph.walk_rules import keeps_rules
from conceptpath.judge.model import JudgeModel
from conceptpath.models.encoder import Encoder
from tests.random_models import write_deberta, write_tiny_gpt2

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch sees no CUDA GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]
CONCEPTS = [" ".join(words) for size in (1, 2) for words in permutations(["cow", "cows", "milk", "barn", "hay"], size)]
CONCEPTS += ["xylophone", "farmer", "farm", "farmyard", "cheese", "grass", "udder"]
LABELS = ["IsA", "_IsA", "AtLocation", "_UsedFor", "HasA", "RelatedTo", "NotDesires"]
PAIRS = random.Random(0).sample(list(permutations(CONCEPTS, 2)), 96)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return write_tiny_gpt2(tmp_path_factory.mktemp("base"), CONCEPTS[:-7] * 2 + ["farm", "grass"])


@pytest.fixture(scope="module")
def made(base):
    """A model as it trains, with random read-outs that favour long paths, and the same as a record and tensors."""
    chance = random.Random(0)
    walks = [[chance.choice((CONCEPTS, LABELS)[at % 2]) for at in range(7)] for _ in range(100)]
    model, spelling, _, digest = prepare(walks, Recipe(base, rank=None))
    model.additions.readout.weight.data.normal_(std=0.15)
    model.additions.readout.bias.data[1] = 2
    training = Training(walks=0, seen=0, steps=0, seconds=0, holdout=None)
    record = GeneratorRecord(base=base, base_digest=digest, rank=None, labels=spelling.labels, training=training)
    return model, record, saved_tensors(model, walks, spelling.labels)


def load(made, device, precision="float32", concepts=CONCEPTS):
    (generator := PathGenerator(*made[1:], device, precision)).know(concepts)
    return generator


def mixed_jobs():
    chance = random.Random(0)
    for pair in PAIRS[:32]:
        job = Job(*pair, chance.choice([0, 1, 3, 10]), chance.randint(1, 4), vectors=True)
        relations = frozenset({"IsA", "HasA", "UsedFor"}) if chance.random() < 0.3 else None
        direction = chance.choice(["both", "both", "out", "in"])
        yield job._replace(relations=relations, new_concepts=chance.random() < 0.3, direction=direction)


def assert_same(found, wanted, tolerance):
    for one, other in zip(found, wanted, strict=True):
        assert [path.route for path in one.paths] == [path.route for path in other.paths]
        assert [path.score for path in one.paths] == pytest.approx([path.score for path in other.paths], rel=tolerance)
        assert one.truncated == other.truncated and one.vectors.keys() == other.vectors.keys()
        for route in one.vectors:
            assert np.allclose(*(np.frombuffer(each.vectors[route], "<f2") for each in (one, other)), atol=0.02)


@pytest.mark.parametrize("device", DEVICES)
def test_a_beam_wide_enough_lists_every_lawful_path_with_the_score_that_transformers_gives(made, device):
    middles, (model, *_) = ["cows", "milk", "milk barn", "milk hay", "udder", "farm", "farmer"], made
    generator, roles = load(made, device, concepts=middles), load(made, "cpu").roles
    spelling, relations = generator.spelling, ["IsA", "_IsA", "RelatedTo", "NotDesires", "_NotDesires"]

    @torch.no_grad()
    def said(route):
        """At the route's last concept, on the way to grass."""
        tokens = [spelling.begin, *spelling.openings([(route[0], "grass")])[0]]
        for label, concept in zip(route[1::2], spelling.concepts(route[2::2]), strict=True):
            tokens += [spelling.relation(spelling.numbers[label]), *concept]
        embedded = model.additions.embed(torch.tensor([tokens]), model.base.wte.weight)
        state = model.base(inputs_embeds=embedded).last_hidden_state[:, -1]
        return sharpen(model.additions.read(state), *roles.of_pairs([(route[-1], "grass")]))

    wanted = {}
    for start in [("cow",), *(("cow", *step) for step in product(relations, middles))]:
        reading = said(start)
        holds = logsigmoid(reading.holds) + log(EXTRA_HOP) if len(start) > 1 else 0
        scores = (holds + logsigmoid(reading.linked) + reading.arrival[0]).exp().tolist()
        wanted |= {(*start, label, "grass"): scores[spelling.numbers[label]] for label in relations}
    wanted = {route: score for route, score in wanted.items() if keeps_rules(route)}

    [outcome] = generator.run([Job("cow", "grass", 100, 2, frozenset({"IsA", "RelatedTo", "NotDesires"}))])
    assert {path.route: path.score for path in outcome.paths} == pytest.approx(wanted, rel=1e-3)
    assert len(wanted) == 5 + 4 * 6 and not outcome.truncated


@pytest.mark.parametrize(
    ("device", "precision"), [("cpu", "float32"), ("cpu", "int8"), pytest.param("cuda", "float32", marks=needs_gpu)]
)
def test_a_job_gives_the_same_routes_alone_and_among_others(made, device, precision):
    generator, jobs = load(made, device, precision), list(mixed_jobs())
    together = generator.run(jobs)
    assert_same(together, [generator.run([job])[0] for job in jobs], 5e-3)
    assert {len(path.route) // 2 for outcome in together for path in outcome.paths} >= {1, 2, 3}


@needs_gpu
def test_a_gpu_gives_the_routes_of_the_cpu(made):
    jobs = list(mixed_jobs())
    assert_same(load(made, "cuda").run(jobs), load(made, "cpu").run(jobs), 1e-3)


@pytest.mark.parametrize("device", DEVICES)
def test_bfloat16_gives_nearly_the_routes_of_float32(made, device):
    jobs = [Job(*pair, limit=5) for pair in PAIRS[:40]]
    found, wanted = (
        {path.route: path.score for outcome in load(made, *engine).run(jobs) for path in outcome.paths}
        for engine in ((device, "bfloat16"), ("cpu", "float32"))
    )
    shared = {route: wanted[route] for route in found.keys() & wanted.keys()}
    assert len(shared) >= 0.9 * len(wanted)
    assert {route: found[route] for route in shared} == pytest.approx(shared, rel=0.2)


class Calls(TorchFunctionMode):
    """Counts the calls into PyTorch on this thread, which include every read of a tensor by the host."""

    def __init__(self):
        super().__init__()
        self.counts = Counter()

    def __torch_function__(self, function, types, arguments=(), options=None):
        self.counts[function.__name__] += 1
        return function(*arguments, **options or {})


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("new_concepts", [False, True])
def test_no_step_reads_a_tensor_back_or_computes_per_pair(made, device, new_concepts):
    generator = load(made, device)

    def calls(pairs):
        def work(jobs, forest):
            # A tensor made without the model's device then fails on a CPU, as it would on a GPU.
            with torch.device("meta"), Calls() as counted:
                generator._run(jobs, forest)
            return [counted.counts]

        jobs = [Job(*pair, limit=3, max_hops=2, new_concepts=new_concepts, vectors=True) for pair in pairs]
        [counts] = generator.in_batches(work, jobs)
        return counts

    reads = "tolist", "item", "numpy", "cpu", "nonzero", "__int__", "__float__", "__bool__", "__index__", "__iter__"
    few, many = calls(PAIRS[:4]), calls(PAIRS)
    # A larger batch may take a few more passes, as its longest concept is longer.
    assert many.total() < 2 * few.total()
    assert 0 < sum(many[name] for name in reads) < len(PAIRS)


@needs_gpu
def test_a_gpu_judges_as_the_cpu_does(tmp_path):
    statements = [f"{head} is found at {tail}" for head, tail in PAIRS]
    shape = {"hidden_size": 64, "pooler_hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 2}
    encoder = write_deberta(tmp_path, statements, 400, num_hidden_layers=2, initializer_range=0.2, **shape)
    chances = []
    for device in ("cpu", "cuda"):
        (model := JudgeModel(Encoder(encoder, device))).encoder.freeze()
        with torch.inference_mode():
            chances.append(model.logits(list(map(model.tokens, statements))).sigmoid().cpu().numpy())
    assert chances[0].std() > 0.05 and np.abs(chances[1] - chances[0]).mean() < 0.02


@needs_gpu
def test_a_gpu_trains(base, tmp_path):
    walks = [("cow", "HasA", "udder", "_UsedFor", "milk"), ("hay", "AtLocation", "barn"), ("grass", "IsA", "hay")]
    (file := tmp_path / "walks.tsv").write_text("\n".join(map("\t".join, walks * 8)))
    # In a process of its own, since Accelerate keeps to the device that it first had.
    script = f"""
from pathlib import Path
from conceptpath.generator.train import Recipe, loop, train_generator
recipe, file = Recipe({base!r}, batch_size=8, learning_rate=3e-3), Path({str(file)!r})
train_generator([file], recipe, loop.Budget(250), file.with_name("out"), file.parent, "cuda")
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=300)
    (generator := PathGenerator.load(tmp_path / "out")).know(["udder"])
    assert generator.description.engine.startswith("cuda")
    assert [out.paths[0].route for out in generator.run([Job(walk[0], walk[-1], 3) for walk in walks])] == walks
