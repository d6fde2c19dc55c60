"""The judge: its labels, its training on a user's graph, and the ready one's accuracy."""

import json
import random

import pytest
import torch

import conceptpath
from conceptpath.base.errors import ModelUnavailable, NewerFormat
from conceptpath.engine import judging, teaching
from conceptpath.graph.candidates import Candidate, Hop
from conceptpath.graph.holdout import Split
from conceptpath.graph.walk_files import read_record, read_walks
from conceptpath.judge import yardstick
from conceptpath.judge.assessor import Assessor
from conceptpath.judge.evaluation import evaluate
from conceptpath.judge.examples import graph_statements, labelled_statements, training_statements
from conceptpath.judge.model import Judge, JudgeModel
from conceptpath.judge.saved import JUDGE, READY
from conceptpath.judge.statements import hop_holds
from conceptpath.judge.train import train_judge
from conceptpath.models.encoder import Encoder
from tests.encoders import tuning, write_tiny_encoder


@pytest.fixture(scope="module")
def ready():
    return Judge.load(READY)


@pytest.fixture(scope="module")
def trained(starter, tmp_path_factory):
    folder = tmp_path_factory.mktemp("judge")
    encoder = write_tiny_encoder(folder / "encoder", labels=["entailment", "neutral", "contradiction"])
    result = starter.run(
        "judge",
        "train",
        "--encoder",
        encoder,
        "--fraction",
        0.01,
        "--assertions",
        50,
        "--out",
        file := folder / "judge.safetensors",
    )
    assert result.returncode == 0, result.stderr
    return file


def test_nothing_that_is_measured_or_calibrated_on_is_learnt():
    parts = [{frozenset(pair[:2]) for pair in yardstick.pairs(part)} for part in ("train", "calibration", "test")]
    assert sum(map(len, parts)) == len(set().union(*parts))
    assert training_statements().keys().isdisjoint(labelled_statements("test") | labelled_statements("calibration"))
    taught = teaching.not_held_out(teaching.labelled_lessons().walks)
    assert len(taught) > 4000 and (parts[1] | parts[2]).isdisjoint(frozenset((w[0], w[-1])) for w in taught)


def test_a_paths_verdict_agrees_with_its_hops():
    for path in yardstick.paths("train") + yardstick.paths("calibration") + yardstick.paths("test"):
        assert len(path.truths) == len(path.on_record) == len(path.route) // 2
        assert (path.verdict == "false") != all(path.truths)


def test_the_ready_judges_accuracy_has_not_dropped(ready):
    result = evaluate(ready, {}, pair_count=25)
    assert result.hops_off_record.auc > 0.9 and result.paths.auc > 0.9
    confident = [each for each in result.reliability if each.confidence >= 0.7]
    assert sum(each.count * each.sound_share for each in confident) > 0.78 * sum(each.count for each in confident)


def test_the_chains_that_stay_in_a_contest_are_judged_as_they_would_be_alone(ready):
    by_pair = {}
    for path in yardstick.paths("test"):
        by_pair.setdefault(path.pair, []).append(path)
    chains = 0
    for labelled in random.Random(0).sample(list(by_pair.values()), 6):
        whole, contest = ([path.candidate() for path in labelled] for _ in range(2))
        Assessor(ready, ready.record.calibration, whole).judge(whole)
        judging.judge(Assessor(ready, ready.record.calibration, contest), [], [contest])
        assert all(path in whole for path in contest)
        assert all(path in contest for path in whole if len(path.hops) == 1)
        chains += sum(len(path.hops) > 1 for path in contest)
    assert 0 < chains <= 6 * judging.FINALISTS


def test_freezing_changes_no_logit_by_more_than_rounding(ready):
    record, adapter = JUDGE.load(READY)
    model = JudgeModel(Encoder(record.encoder))
    model.encoder.merge_adapter(adapter)
    statements = random.Random(0).sample(sorted(labelled_statements("calibration")), 24)
    with torch.no_grad():
        plain = model.logits(list(map(model.tokens, statements)))
    gaps = (torch.tensor(ready.read(statements)) - plain).abs()
    # Rounding differs between processors. A layer that must not be quantised moves some logits by 2 or more.
    assert gaps.mean() < 0.2 and gaps.max() < 1


def test_a_users_own_assertion_is_trusted_and_a_chain_is_no_likelier_than_its_weakest_hop(ready):
    stated, guessed = Hop("IsA", False, 1.0, 1.0, trusted=True), Hop("CapableOf", False, None)
    paths = [
        Candidate("given", 0, ["moon", "cheese"], [stated]),
        Candidate("given", 0, ["moon", "cheese", "bark"], [stated, guessed]),
    ]
    Assessor(ready, ready.record.calibration, paths).judge(paths)
    assert paths[0].confidence == 1 and paths[1].confidence <= paths[1].hops[1].probability < 0.2


def test_falsified_assertions_are_not_on_record_and_splits_share_no_true_one(starter):
    graph = starter.graph()
    train, test = (graph_statements(graph, split, 5000) for split in (Split.TRAIN, Split.TEST))
    rows = graph.reader.run("adjacency").to_pylist()
    stored = {hop_holds(graph.lookup.name(r["head"]), r["relation"], False, graph.lookup.name(r["tail"])) for r in rows}
    assert all((statement in stored) == truth for statement, truth in (train | test).items())
    assert test and not any(train.get(statement) for statement, truth in test.items() if truth)
    assert 0.4 < sum(train.values()) / len(train) < 0.6


def test_a_judge_learns_a_graphs_facts_and_is_the_same_once_saved(starter, tiny_checkpoint, tmp_path):
    truths = graph_statements(starter.graph(), Split.TRAIN, 16)
    run = tuning(tmp_path, tiny_checkpoint, epochs=300, batch_size=32, fraction=0)
    train_judge(run, truths, None, tmp_path / "first")
    logits = Judge.load(tmp_path / "first").read(list(truths))
    assert sum((logit > 0) == truth for logit, truth in zip(logits, truths.values(), strict=True)) >= 0.9 * len(truths)
    train_judge(
        tuning(tmp_path, tiny_checkpoint, fraction=0, learning_rate=1e-9),
        truths,
        tmp_path / "first",
        tmp_path / "second",
    )
    assert Judge.load(tmp_path / "second").read(list(truths)) == pytest.approx(logits, abs=0.05)


def test_a_trained_judge_is_evaluated_and_answers(starter, trained):
    result = json.loads(starter.run("judge", "evaluate", "--judge", trained, "--pairs", 20, "--json").stdout)
    assert (
        result["graph"]["count"] > 20
        and sum(each["count"] for each in result["reliability"]) == result["paths"]["count"]
    )
    with conceptpath.open(starter.home, judge=trained) as engine:
        assert 0 < engine.check([["goat", "CapableOf", "climb"]])[0].confidence < 1
        assert engine.paths("cow", "farm", source="both").judge == engine.stats().judge


def test_judged_walks_keep_their_holdout_and_carry_the_mistakes(starter, trained, tmp_path):
    starter.run("walks", "--count", 60, "--holdout", "--out", tmp_path / "walks.tsv").check_returncode()
    options = "--guesses", 5, "--labelled", "--judge", trained
    result = starter.run(
        "judge", "walks", "--walks", tmp_path / "walks.tsv", "--out", tmp_path / "judged.tsv", *options
    )
    assert result.returncode == 0, result.stderr
    record, kept = read_record(tmp_path / "judged.tsv"), read_walks(tmp_path / "judged.tsv")
    assert record.holdout and sum(record.counts) == len(kept) and len(record.mistakes) > 1000
    assert kept[:5] == teaching.not_held_out(read_walks(tmp_path / "walks.tsv"))[:5]


def test_a_damaged_or_newer_judge_is_refused(trained, tmp_path):
    record, tensors = JUDGE.load(trained)
    JUDGE.save(file := tmp_path / "judge", record.model_copy(update={"format": 2}), tensors)
    with pytest.raises(NewerFormat, match="judge has format 2"):
        Judge.load(file)
    file.write_bytes(trained.read_bytes()[:-4] + b"oops")
    with pytest.raises(ModelUnavailable, match="damaged"):
        Judge.load(file)
