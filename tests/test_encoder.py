"""The encoder and the loop that all three tasks share."""

import json
import random
import shutil
from itertools import chain

import pytest
import torch
from huggingface_hub import constants
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from conceptpath.base.errors import BadFile, ModelUnavailable, NewerFormat
from conceptpath.models import encoder as encoder_module
from conceptpath.models import loop
from conceptpath.models.batches import Epochs, chunks_by_length
from conceptpath.models.encoder import Encoder
from conceptpath.models.folds import families, grouped_folds
from conceptpath.models.labels import rows_for_labels
from conceptpath.models.pins import PINS, WEIGHTS
from conceptpath.models.recipe import DEFAULT_ENCODER
from conceptpath.models.tuning import split_for_training
from conceptpath.tasks.entailment.nli import Example, NliModel, train_nli
from conceptpath.tasks.folders import read_record
from tests.encoders import FAMILIES, tuning, write_tiny_encoder
from tests.places import served_folder

PAIRS = [("A dog runs.", "It moves."), ("It rained all day, " * 9, "The street is dry."), ("No", "Yes")]


def tokens_of(encoder, pairs):
    return [encoder.joiner.join([encoder.joiner.ids(text) for text in pair]) for pair in pairs]


def stock_inputs(name, pairs):
    return AutoTokenizer.from_pretrained(name)(pairs, padding=True, return_tensors="pt", return_token_type_ids=True)


def write_corpus(folder):
    words = {"entailment": "yes", "neutral": "maybe", "contradiction": "no"}
    rows = [{"premise": f"Fact {n}.", "hypothesis": w, "label": name} for n in range(40) for name, w in words.items()]
    (file := folder / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return file


@pytest.mark.parametrize("family", FAMILIES)
def test_the_encoder_computes_what_transformers_does_whatever_the_label_order(family, tmp_path, monkeypatch):
    monkeypatch.setattr(encoder_module, "has_bfloat16", lambda device: False)
    name = write_tiny_encoder(tmp_path, family, ["contradiction", "entailment", "neutral"], window=512)
    pairs = [*PAIRS, ("very " * 400, "long")]
    inputs = stock_inputs(name, pairs)
    wanted = AutoModelForSequenceClassification.from_pretrained(name)(**inputs).logits[:, [1, 2, 0]]
    encoder = Encoder(name, "cpu")
    torch.testing.assert_close(encoder.logits(encoder(tokens_of(encoder, pairs))), wanted, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        (["ENTAILMENT", "NEUTRAL", "CONTRADICTION"], [0, 1, 2]),
        (["REFUTES", "SUPPORTS", "NOT ENOUGH INFO"], [1, 2, 0]),
        (["not_entailment", "entailment"], [1, 0, 0]),
        (["LABEL_0", "LABEL_1", "LABEL_2"], None),
    ],
)
def test_label_order_is_read_from_the_checkpoint(names, rows):
    assert rows_for_labels(dict(enumerate(names))) == rows


@pytest.mark.parametrize("family", FAMILIES)
def test_the_longest_input_fits_where_the_tokenizer_states_no_limit(family, tmp_path):
    encoder = Encoder(write_tiny_encoder(tmp_path, family, window=10**9), "cpu")
    longest = encoder.joiner.join([[9] * encoder.joiner.room(1)])
    assert len(longest.ids) == 512 and encoder([longest]).isfinite().all()


@pytest.mark.slow
def test_a_downloaded_model_needs_no_hub(embedded, capsys):
    Encoder(DEFAULT_ENCODER, "cpu")
    story = embedded.file("story.txt", "Ann ate all the cake. The cake is untouched.")
    with served_folder(embedded.folder) as hub:
        result = embedded.run("story", "predict", "--data", story, "--encoder", DEFAULT_ENCODER, HF_ENDPOINT=hub)
    assert "0 plausible" in result.stdout and not result.stderr
    assert "HTTP/1.1" not in capsys.readouterr().err  # The server logs each request there.


@pytest.mark.parametrize("name", sorted({DEFAULT_ENCODER, *PINS}))
def test_other_weights_under_a_pinned_name_are_refused(name, tiny_checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    snapshot = tmp_path / f"models--{name.replace('/', '--')}" / "snapshots" / PINS[name].revision
    shutil.copytree(tiny_checkpoint, snapshot)
    other = (snapshot / WEIGHTS).read_bytes()
    for weights in (other, other[:1000]):
        (snapshot / WEIGHTS).write_bytes(weights)
        with pytest.raises(ModelUnavailable, match=f"not the published ones. Run `hf download {name} "):
            Encoder(name, "cpu")


def test_a_models_own_code_is_refused_without_a_prompt(tmp_path, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda prompt: "y")
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    with pytest.raises(ModelUnavailable, match="custom code"):
        Encoder(str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_a_users_separator_stays_text(tiny):
    assert AutoTokenizer.from_pretrained(tiny).sep_token_id not in Encoder(tiny).joiner.ids("a [SEP] b")


@pytest.mark.parametrize(("family", "full"), [*((family, False) for family in FAMILIES), ("bert", True)])
def test_nli_training_gives_a_checkpoint_that_transformers_loads(family, full, tmp_path):
    base = write_tiny_encoder(tmp_path / "base", family)
    train_nli(tuning(tmp_path, base, epochs=4, full=full), [write_corpus(tmp_path)], out := tmp_path / "nli")
    model = AutoModelForSequenceClassification.from_pretrained(out)
    inputs = stock_inputs(out, [("Fact 50.", word) for word in ("no", "yes", "maybe")])
    guesses = [model.config.id2label[row] for row in model(**inputs).logits.argmax(1).tolist()]
    assert guesses == ["contradiction", "entailment", "neutral"]
    assert Encoder(str(out)).knows_entailment and (out / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert not list((tmp_path / "checkpoints").iterdir())


def test_a_stopped_run_resumes_to_the_same_weights(tiny, tmp_path, monkeypatch):
    corpus, said, forward = write_corpus(tmp_path), [], NliModel.forward
    train_nli(tuning(tmp_path, tiny), [corpus], tmp_path / "whole")
    calls = iter(range(100))

    def stopping(*arguments):
        if next(calls) == 10:
            raise KeyboardInterrupt
        return forward(*arguments)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(NliModel, "forward", stopping)
    with pytest.raises(KeyboardInterrupt):
        train_nli(tuning(tmp_path, tiny), [corpus], tmp_path / "resumed")
    train_nli(tuning(tmp_path, tiny, said), [corpus], tmp_path / "resumed")
    assert "Resuming after step 10." in said
    whole, resumed = (read_record(tmp_path / name, "nli").files["model.safetensors"] for name in ("whole", "resumed"))
    assert whole == resumed


def test_a_run_at_chance_is_warned_of_stopped_early_and_keeps_its_best_weights(tiny, tmp_path):
    run, seen = tuning(tmp_path, tiny, said := [], epochs=50), []
    model = NliModel(run.new_encoder())

    def score():
        seen.append(model.encoder.labels.bias.clone())
        return loop.Score(0.33, 1 / len(seen), 0.33)

    at = run.tune(model, [Example(tokens, 0) for tokens in tokens_of(model.encoder, PAIRS)], score)
    assert at.steps == 4 and "Stopping early, and keeping the weights of step 1." in said
    assert any("still at chance" in line for line in said)
    torch.testing.assert_close(model.encoder.labels.bias, seen[0], atol=0, rtol=0.01)


def test_a_damaged_newer_or_foreign_model_folder_is_refused(tiny, tmp_path):
    corpus = write_corpus(tmp_path)
    with pytest.raises(BadFile, match="is not a model's folder"):
        train_nli(tuning(tmp_path, tiny), [corpus], tmp_path)
    train_nli(tuning(tmp_path, tiny, epochs=0.1), [corpus], out := tmp_path / "model")
    with pytest.raises(BadFile, match="not `qa train`"):
        read_record(out, "qa")
    (out / "model.safetensors").write_bytes(b"half")
    with pytest.raises(BadFile, match=r"model\.safetensors: .* damaged"):
        read_record(out, "nli")
    (out / "conceptpath.json").write_text('{"format": 2}')
    with pytest.raises(NewerFormat, match="format 2"):
        read_record(out, "nli")
    with pytest.raises(ModelUnavailable, match="could not be loaded"):
        Encoder(str(tmp_path))


@pytest.mark.parametrize("seed", range(10))
def test_batches_chunks_folds_and_samples_cover_their_examples_and_keep_groups_whole(seed):
    chance = random.Random(seed)
    lengths = [chance.randint(3, 300) for _ in range(chance.randint(40, 300))]
    places, groups = list(range(len(lengths))), [str(chance.randrange(25)) for _ in lengths]
    epochs = Epochs(lengths, chance.randint(1, 20), seed)
    assert sorted(chain.from_iterable(epochs(epochs.batches + n) for n in range(epochs.batches))) == places
    falling = sorted(lengths, reverse=True)
    chunks = [falling[chunk] for chunk in chunks_by_length(falling, 60, 1000)]
    assert list(chain(*chunks)) == falling and all(chunk[0] * len(chunk) <= 1000 for chunk in chunks)
    folds = grouped_folds([length % 2 for length in lengths], groups, 5)
    assert sorted(chain(*folds)) == places
    learnt, aside = split_for_training(places, groups, 0.8, 0.3)
    assert learnt and aside and len(learnt + aside) <= round(0.8 * len(places))
    first, last = (split_for_training(places, groups, share, 0, end)[0] for share, end in ((0.3, False), (0.7, True)))
    assert sorted(first + last) == places
    for parts in (folds, (learnt, aside)):
        assert sum(len({groups[place] for place in part}) for part in parts) == len({groups[p] for p in chain(*parts)})


def test_families_are_inferred_from_shared_parts():
    parts = [["a", "b", "c"], ["A", "b", "x"], ["a", "y", "z"], ["q"], ["r"], ["y", "z"]]
    found = families([None, None, None, "g", "g", None], parts, 2)
    assert [found.index(family) for family in found] == [0, 0, 2, 3, 3, 2]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch sees no CUDA GPU")
def test_a_gpu_tunes_an_encoder(tiny, embedded):
    command = "nli", "train", "--data", write_corpus(embedded.folder), "--encoder", tiny, "--out", "model"
    embedded.run(*command, "--device", "cuda", "--epochs", 16, "--learning-rate", 5e-3).check_returncode()
    assert read_record(embedded.folder / "model", "nli").metrics["set_aside_accuracy"] == 1
