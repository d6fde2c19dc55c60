"""Task models as adapters: their recipes, their files, and the ready ones."""

import json
from random import Random

import pytest
import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer
from typer.testing import CliRunner

import conceptpath
from conceptpath.base.errors import BadFile, InvalidRequest, ModelUnavailable
from conceptpath.cli.main import app
from conceptpath.models.checkpoints import trained_parameters
from conceptpath.models.encoder import WIDE, Encoder
from conceptpath.models.frozen_deberta import FrozenDeberta
from conceptpath.models.pins import PINS, Pin
from conceptpath.models.prepared import prepared_encoder
from conceptpath.models.recipe import DEFAULT_ENCODER
from conceptpath.models.tokens import Joiner
from conceptpath.tasks.adapters import (
    adapter_record,
    frozen_encoder,
    model_to_load,
    read_adapter,
    ready_adapter,
    save_adapter,
)
from conceptpath.tasks.dialogue import adapting as dialogue_recipe
from conceptpath.tasks.dialogue.everyday import everyday_dialogues
from conceptpath.tasks.dialogue.task import DialogueTask
from conceptpath.tasks.qa import adapting as qa_recipe
from conceptpath.tasks.qa.everyday import everyday_questions
from conceptpath.tasks.qa.fetching import NO_FACTS, Fetcher
from conceptpath.tasks.qa.model import QaModel
from tests.encoders import tuning, write_tiny_encoder

FISH = "Where does a fish live?", ["water", "desert"]


@pytest.mark.parametrize("task", ["qa", "dialogue", "story"])
def test_a_ready_adapter_is_the_default_and_is_small_and_has_a_card(task):
    record = adapter_record(file := ready_adapter(task), task)
    assert record.task == task and file.stat().st_size < 8_000_000
    assert record.encoder in file.with_name("README.md").read_text("utf-8")
    assert [model_to_load(task, None, None, untuned) for untuned in (False, True)] == [file, record.encoder]


def test_an_adapter_for_another_task_is_refused():
    with pytest.raises(BadFile, match="story train-adapter"):
        QaModel.load(ready_adapter("story"))


@pytest.fixture
def wide(tmp_path, monkeypatch):
    """Just wide enough to be put in 8 bits."""
    for module in ("encoder", "prepared"):
        monkeypatch.setattr(f"conceptpath.models.{module}.has_bfloat16", lambda device: False)
    sizes = {"hidden_size": WIDE, "pooler_hidden_size": WIDE, "intermediate_size": 64, "vocab_size": 99}
    config = AutoConfig.from_pretrained(DEFAULT_ENCODER, num_hidden_layers=4, num_attention_heads=4, **sizes)
    torch.manual_seed(0)
    AutoModelForSequenceClassification.from_config(config, dtype=torch.float32).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(DEFAULT_ENCODER).save_pretrained(tmp_path)
    return str(tmp_path)


def test_a_cached_encoder_is_the_same_and_is_never_another_or_a_damaged_one(wide, tmp_path, monkeypatch):
    def vectors(sample, merged):
        torch.manual_seed(0)
        encoder = prepared_encoder(wide, "cpu", [[text] for text in sample], merged, tmp_path)
        return encoder.logits(encoder([encoder.joiner.join([range(9, end)]) for end in (12, 30)])), encoder

    # This vocabulary is too small for real text.
    monkeypatch.setattr(Joiner, "ids", lambda _, text: [ord(letter) % 90 for letter in text])
    first, _ = vectors(["a cat"], {})
    assert not (tmp_path / "encoders").exists()  # A folder's weights may change under the same name.
    monkeypatch.setitem(PINS, wide, Pin("revision", "digest"))
    shifted = {"model.pooler.dense.bias": torch.ones(WIDE)}
    cases = (["a cat"], {}), (["one dog"], {}), (["a cat"], shifted)
    made = [vectors(*case) for case in cases]
    assert len({tuple(logits.flatten().tolist()) for logits, _ in made}) == 3 and made[0][0].equal(first)
    with monkeypatch.context() as patch:
        patch.setattr("conceptpath.models.classifiers.read_classifier", None)
        for case, (logits, fresh) in zip(cases, made, strict=True):
            again, read = vectors(*case)
            spelt = [encoder.joiner.tokenizer.encode("Zoë's  ﬁne [SEP] 3½ 猫", "So.").ids for encoder in (read, fresh)]
            assert again.equal(logits) and spelt[0] == spelt[1]
    for file in (tmp_path / "encoders").iterdir():
        file.write_bytes(file.read_bytes()[:-999] + bytes(999))
    assert vectors(*cases[0])[0].equal(first)


@pytest.mark.parametrize("activation", ["gelu", "relu"])
def test_freezing_deberta_changes_no_vector(activation, tmp_path, monkeypatch):
    """With another activation it stays the library's model, as it does on a GPU."""
    monkeypatch.setattr("conceptpath.models.encoder.has_bfloat16", lambda device: False)
    name = write_tiny_encoder(tmp_path, "deberta", window=512)
    AutoConfig.from_pretrained(name, hidden_act=activation).save_pretrained(name)
    encoder = Encoder(name, "cpu")
    lengths = (3,), (5, 40, 41), (500, 7)
    batches = [[encoder.joiner.join([Random(n).choices(range(3, 999), k=n)]) for n in some] for some in lengths]
    before = torch.cat(list(map(encoder, batches)))
    encoder.freeze()
    assert isinstance(encoder.model, FrozenDeberta) == (activation == "gelu")
    assert torch.allclose(torch.cat(list(map(encoder, batches))), before, atol=1e-4)


def test_an_adapter_learns_beside_8_bit_layers_as_it_would_beside_exact_ones(wide):
    exact, quick, merged, shared = (Encoder(wide, "cpu") for _ in range(4))
    inputs = [exact.joiner.join([Random(n).choices(range(3, 99), k=5 + n)]) for n in range(12)]
    gradients = []
    for encoder, sample in ((exact, []), (quick, inputs)):
        torch.manual_seed(0)
        encoder.begin_frozen_tuning(sample)
        encoder.logits(encoder(inputs))[:, 0].sum().backward()
        gradients.append([value.grad.flatten() for name, value in encoder.named_parameters() if "lora_B" in name])
    alike = [torch.cosine_similarity(*pair, dim=0).item() for pair in zip(*gradients, strict=True)]
    assert len(alike) == 8 and 0.95 < min(alike) < 0.99999

    with torch.no_grad():
        for value in trained_parameters(exact).values():
            value.normal_(std=0.1)
        shared.freeze()
        before, adapted = shared(inputs), shared.under_adapter(tuned := trained_parameters(exact))
        merged.merge_adapter(tuned)
        for encoder in (merged, adapted):
            assert torch.allclose(encoder(inputs), exact(inputs), atol=1e-3)
            assert torch.allclose(encoder.logits(encoder(inputs)), exact.logits(exact(inputs)), atol=1e-3)
        assert shared(inputs).equal(before) and not torch.allclose(adapted(inputs), before)
        with pytest.raises(ModelUnavailable, match="which has no pooled"):
            shared.under_adapter(tuned | {"pooled": before})


def test_a_question_adapter_reads_triples_and_does_without_a_graph(starter, tiny_checkpoint, tmp_path, monkeypatch):
    (file := tmp_path / "q.csv").write_text("Why?,tea,mud,ice,sun,A\nHow?,sun,sun,sun,sun,B")
    with conceptpath.open(starter.home, static=True) as engine:
        qa_recipe.train_adapter(
            tuning(tmp_path, tiny_checkpoint, epochs=0.2), Fetcher(engine), [file], out := tmp_path / "a.safetensors"
        )
        # At so low a rate, going on from an adapter leaves it as it was.
        run = tuning(tmp_path, tiny_checkpoint, epochs=0.05, fraction=0.5, learning_rate=1e-12)
        qa_recipe.train_adapter(run, Fetcher(engine), [file], later := tmp_path / "b.safetensors", out)
        with pytest.raises(InvalidRequest, match="Give that as --encoder"):
            qa_recipe.train_adapter(run, Fetcher(engine), [file], later, ready_adapter("qa"))
    (_, first), (record, second) = read_adapter(out, "qa"), read_adapter(later, "qa")
    assert record.learnt["given"] == 3 and all(torch.allclose(first[n], second[n], atol=1e-5) for n in first)
    with conceptpath.open(starter.home, static=True, qa_model=out) as engine:
        assert "water" in engine.answer(*FISH).choices[0].evidence.triple.text
    with conceptpath.open(tmp_path / "empty", static=True, qa_model=out) as engine:
        assert [choice.evidence for choice in engine.answer(*FISH).choices] == [None, None]
    monkeypatch.setenv("CONCEPTPATH_HOME", str(tmp_path / "empty"))
    result = CliRunner().invoke(app, ["qa", "evaluate", "--data", str(file), "--model", str(out), "--json"])
    assert json.loads(result.stdout)["examples"] == 2


def test_training_hides_every_triple_of_some_questions_and_one_of_others():
    chance = Random(0)
    hidden = [qa_recipe._partly_hidden(["a", "b", "c"], chance).count(NO_FACTS) for _ in range(200)]
    assert min(hidden.count(count) for count in (0, 1, 3)) > 20


def test_a_dialogue_adapter_leaves_out_a_fold_and_keeps_its_input(tiny_checkpoint, tmp_path):
    run, given = tuning(tmp_path, tiny_checkpoint, epochs=0.2), everyday_dialogues("test")
    with pytest.raises(InvalidRequest, match=r"ends in \.safetensors"):
        dialogue_recipe.train_adapter(run, given, tmp_path / "model")
    dialogue_recipe.train_adapter(run, given, out := tmp_path / "a.safetensors")
    assert len(given) / 2 < adapter_record(out, "dialogue").learnt["given"] < len(given)
    assert DialogueTask.load(out)[0] == DialogueTask()


@pytest.mark.skipif(not torch.ops.mkldnn._is_mkldnn_bf16_supported(), reason="this processor cannot emulate bfloat16")
def test_an_adapter_gives_nearly_the_same_in_bfloat16(tmp_path, monkeypatch):
    name, logits = write_tiny_encoder(tmp_path, "deberta", ["contradiction", "neutral", "entailment"]), []
    (tuned := Encoder(name, "cpu")).begin_frozen_tuning([])
    adapter = {part: value.data.normal_(std=0.1).half() for part, value in trained_parameters(tuned).items()}
    for has_it in (False, True):
        monkeypatch.setattr("conceptpath.models.encoder.has_bfloat16", lambda device, has_it=has_it: has_it)
        adapted = frozen_encoder(name, "cpu").under_adapter(adapter)
        logits.append(adapted.logits(adapted([adapted.joiner.join([range(9, 30)])])))
    assert torch.allclose(*logits, atol=0.05) and not torch.equal(*logits)


def test_an_adapter_that_tunes_queries_and_keys_answers_as_it_was_trained_to(tmp_path):
    name = write_tiny_encoder(tmp_path / "nli", "deberta", ["contradiction", "neutral", "entailment"])
    (tuned := (run := tuning(tmp_path, name)).new_encoder()).begin_tuning(head=False)
    adapter = {name: value.data.normal_(std=0.1) for name, value in trained_parameters(tuned).items()}
    save_adapter(run, out := tmp_path / "a.safetensors", "dialogue", DialogueTask(), adapter, learnt={})
    loaded, inputs = DialogueTask.load(out, "cpu")[1].encoder, [tuned.joiner.join([range(9, 30)])]
    assert torch.allclose(loaded.logits(loaded(inputs)), tuned.logits(tuned(inputs)), atol=0.05)


def test_the_everyday_splits_share_nothing():
    stems = [question.stem for split in ("training", "test") for question in everyday_questions(split)]
    training, test = ({str(chat.turns) for chat in everyday_dialogues(split)} for split in ("training", "test"))
    assert len(set(stems)) == len(stems) > 100 and test and not training & test
