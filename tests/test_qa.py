"""Multiple-choice questions, with knowledge from a real service."""

import csv
import json
import os
import random
import subprocess
import sys
import threading

import httpx2
import pytest
from transformers import AutoTokenizer

from conceptpath import client as public
from conceptpath.base.errors import BadFile, BadRecord, GeneratorUnavailable, InvalidRequest, ServiceUnreachable
from conceptpath.base.questions import Question, read_questions
from conceptpath.client import Client
from conceptpath.models.encoder import Encoder
from conceptpath.tasks.folders import read_record
from conceptpath.tasks.qa import fetching
from conceptpath.tasks.qa.answering import answer_questions
from conceptpath.tasks.qa.cache import Cache
from conceptpath.tasks.qa.explanations import read_explanations
from conceptpath.tasks.qa.fetching import Fetcher
from conceptpath.tasks.qa.inputs import choice_tokens
from conceptpath.tasks.qa.model import QaModel
from conceptpath.tasks.qa.results import are_right, write_predictions
from conceptpath.tasks.qa.settings import parse_knowledge
from conceptpath.tasks.qa.train import train_qa
from conceptpath.tasks.statistics import accuracy_of, compare
from tests.encoders import FAMILIES, PUBLISHED, tuning, write_tiny_encoder
from tests.engines import static_engine
from tests.neo4j_server import free_port
from tests.places import stored_edges

UMBRELLA = Question("What keeps off the rain?", ["umbrella", "cheese", "xyzzy"], "rain")


@pytest.fixture(scope="module")
def url(starter, tiny_judge):
    with starter.serve("--judge", tiny_judge) as url:
        yield url


@pytest.fixture(scope="module")
def client(url):
    with Client(url) as client:
        yield client


@pytest.fixture(scope="module")
def files(starter, tmp_path_factory):
    """Questions whose right choice, unlike the others, has an edge. Only knowledge can tell."""
    folder, chance, edges = tmp_path_factory.mktemp("questions"), random.Random(0), stored_edges(starter.graph())
    places = {head: tail for head, relation, tail, _ in edges if relation == "AtLocation"}
    lines = []
    for head, tail in places.items():
        choices = [tail, *chance.sample(sorted(set(places.values()) - {tail}), chance.randint(1, 3))]
        chance.shuffle(choices)
        record = {"id": head, "question": f"Where is {head}?", "question_concept": head, "choices": choices}
        lines.append(json.dumps(record | {"answer": tail, "explanation": f"{head} is kept at {tail}"}))
    chance.shuffle(lines)
    (folder / "dev.jsonl").write_text("\n".join(lines[:40]))
    (folder / "train.jsonl").write_text("\n".join(lines[40:200]))
    return folder / "train.jsonl", folder / "dev.jsonl"


@pytest.fixture(scope="module")
def trained(starter, url, files, tiny, tmp_path_factory):
    out = tmp_path_factory.mktemp("qa") / "model"
    command = "qa", "train", "--train", files[0], "--dev", files[1], "--service", url, "--encoder", tiny, "--out", out
    more = "--knowledge", "triple,gloss,paths", "--explanations", files[0], "--epochs", 2, "--learning-rate", 5e-3
    result = starter.run(*command, *more)
    assert result.returncode == 0, result.stderr
    return out


def test_the_triple_prefers_forwards_then_positive_then_heavy(embedded):
    rows = [("cat", "NotDesires", "water", 9), ("cat", "Desires", "water", 1), ("cat", "HasA", "water", 2)]
    rows += [("water", "UsedFor", "cat", 20), ("sofa", "UsedFor", "cat", 1), ("dog", "IsA", "pet", 1)]
    embedded.load_rows(rows)
    asked = public.Question(question="Why?", question_concept="Cats", choices=["water", "sofas", "dog"])
    triples = [choice.triple and choice.triple.text for choice in static_engine(embedded).evidence([asked])[0].choices]
    assert triples == ["cat has water", "sofa is used for cat", None]


def test_a_question_with_no_concept_is_grounded_with_its_choices(client):
    asked = public.Question(question="Where is a revolving door?", choices=["It is at the bank.", "?"])
    [evidence] = client.evidence([asked])
    assert evidence.concepts[0] == "revolving door" and evidence.choices[1].triple is None
    assert evidence.choices[0].triple.text == "revolving door is found at bank"


def test_the_client_splits_what_one_request_cannot_hold(client):
    assert len(client.evidence([public.Question(question="é" * 2000, choices=["rain"])] * 600)) == 600


def test_the_input_is_exactly_as_designed(tiny):
    joiner, tokenizer = Encoder(tiny).joiner, AutoTokenizer.from_pretrained(tiny)
    triple = public.tasks.Triple(head="bee", relation="AtLocation", tail="hive", weight=1, text="bee is found at hive")
    evidence = public.tasks.ChoiceEvidence(
        question_concept="bee", question_gloss="an insect", answer_concept="hive", answer_gloss="a box", triple=triple
    )

    def shown(stem, **changes):
        ids = choice_tokens(joiner, stem, "hive", evidence.model_copy(update=changes)).ids
        return " ".join(tokenizer.convert_ids_to_tokens(ids))

    plain = "[CLS] where do bees live ? hive [SEP] bee : an insect [SEP] hive : a box [SEP]"
    assert shown("Where do bees live?", triple=None) == plain
    assert shown("Where do bees live?") == f"{plain} bee is found at hive [SEP]"
    assert (
        shown("so " * 111) == f"[CLS] {'so ' * 111}hive [SEP] bee : an [SEP] hive : a [SEP] bee is found at hive [SEP]"
    )
    with pytest.raises(BadRecord, match="the encoder reads"):
        shown("so " * 125)


@pytest.mark.parametrize("source", ["none", "triple", "gloss", "static", "generated"])
def test_each_source_can_be_switched_on_alone(client, source):
    asked = Question("Where?", ["bank"], "revolving door")
    [[(evidence, paths)]] = Fetcher(client).fetch([asked], parse_knowledge(source)).facts
    found = {"triple": evidence and evidence.triple, "gloss": evidence and evidence.answer_gloss, **paths}
    assert [name for name, value in found.items() if value] == ([] if source == "none" else [source])


def test_a_second_run_asks_for_nothing_and_a_changed_graph_is_never_served_stale(embedded, tmp_path):
    def fetch():
        service, asked = static_engine(embedded), []
        [[facts, *_]] = Fetcher(service, tmp_path, asked.append).fetch([UMBRELLA], ["triple", "static"]).facts
        return facts.evidence.triple.text, facts.paths["static"][0].text, len(asked)

    embedded.load_rows([("umbrella", "UsedFor", "rain", 1)])
    assert fetch() == ("umbrella is used for rain", "an umbrella is used for rain", 2)
    assert fetch()[2] == 0
    embedded.load_rows([("rain", "Causes", "umbrella", 1)])
    assert fetch() == ("rain causes umbrella", "rain causes an umbrella", 2)


def test_a_graph_that_changes_in_mid_fetch_is_not_mixed_with_the_old(embedded):
    embedded.load_rows([("umbrella", "UsedFor", "rain", 1)])
    service = static_engine(embedded)

    def reload(line):
        if "static" in line:
            embedded.load_rows([("rain", "Causes", "umbrella", 1)])
            service.live.refresh()

    [[facts, *_]] = Fetcher(service, None, reload).fetch([UMBRELLA], ["triple", "static"]).facts
    assert (facts.evidence.triple.text, facts.paths["static"][0].text) == (
        "rain causes umbrella",
        "rain causes an umbrella",
    )


def test_missing_knowledge_stops_the_run(embedded, client):
    embedded.load_rows([("umbrella", "UsedFor", "rain", 1)])
    with pytest.raises(InvalidRequest, match="no glosses"):
        Fetcher(static_engine(embedded)).fetch([UMBRELLA], ["gloss"])
    with pytest.raises(GeneratorUnavailable, match="without a generator"):
        Fetcher(static_engine(embedded)).fetch([UMBRELLA], ["generated"])
    with pytest.raises(GeneratorUnavailable, match="another generator"):
        Fetcher(client).fetch([UMBRELLA], ["generated"], "0123")


def test_a_service_that_stays_down_stops_the_run_which_goes_on_when_it_is_back(embedded, tmp_path, monkeypatch):
    embedded.load_rows([("umbrella", "UsedFor", "rain", 1)])
    options, said, fetched = ("--static", "--port", port := free_port()), [], []
    client = Client(f"http://127.0.0.1:{port}")

    def stop(line):
        if "Fetching static" in line:
            embedded.service.kill()
            embedded.service.wait()

    with embedded.serve(*options), monkeypatch.context() as patch:
        patch.setattr(fetching, "ATTEMPTS", 2)
        with pytest.raises(ServiceUnreachable, match="run the same command to go on"):
            Fetcher(client, tmp_path, stop).fetch([UMBRELLA], ["static"])
    fetcher = Fetcher(client, tmp_path, said.append)
    (waiting := threading.Thread(target=lambda: fetched.append(fetcher.fetch([UMBRELLA], ["static"])))).start()
    with embedded.serve(*options):
        waiting.join()
    assert "Retrying in 0.5 s" in said[0] and not any("evidence" in line for line in said)
    assert fetched[0].facts[0][0].paths["static"][0].text == "an umbrella is used for rain"


@pytest.mark.parametrize(("family", "knowledge"), [*((family, "triple") for family in FAMILIES), ("bert", "static")])
def test_every_family_learns_to_use_knowledge(client, files, tmp_path, family, knowledge):
    run = tuning(tmp_path, write_tiny_encoder(tmp_path / "base", family), epochs=5)
    train_qa(run, Fetcher(client), [knowledge], *files, None, tmp_path / "model")
    assert read_record(tmp_path / "model", "qa").metrics["dev"]["accuracy"] >= 0.8


@pytest.mark.realdata
@pytest.mark.parametrize("encoder", [PUBLISHED["roberta"], PUBLISHED["deberta"]])
@pytest.mark.slow
def test_published_encoders_train_and_load(data, client, tmp_path, encoder):
    run = tuning(tmp_path, encoder, fraction=0.001, learning_rate=None)
    train_qa(run, Fetcher(client), ["triple"], data / "commonsenseqa/train.jsonl", None, None, tmp_path / "model")
    [answer] = answer_questions(QaModel.load(tmp_path / "model"), Fetcher(client), [UMBRELLA])
    assert len({choice.score for choice in answer.choices}) == 3


def test_the_order_of_choices_never_changes_a_score(trained, client, files):
    model, chance = QaModel.load(trained), random.Random(0)
    for question in [UMBRELLA._replace(concept=None), *read_questions(files[1])[:8]]:
        shuffled = question._replace(choices=chance.sample(question.choices, len(question.choices)))
        one, other = (answer_questions(model, Fetcher(client), [asked])[0].choices for asked in (question, shuffled))
        assert {c.text: c.score for c in one} == pytest.approx({c.text: c.score for c in other}, abs=1e-5)


def test_explanations_are_read_only_for_questions_being_learnt(trained, tmp_path):
    record = read_record(trained, "qa")
    assert record.settings["explanations"] == record.metrics["questions"] and record.metrics["set_aside"]
    texts = {"a": "bees make honey", "dev": None, "short": "bees", **dict.fromkeys("xyz", "this word is relevant")}
    lines = (json.dumps({"id": name, "explanation": {"open-ended": text}}) for name, text in texts.items())
    (file := tmp_path / "cose.jsonl").write_text("\n".join(lines))
    assert read_explanations(file, texts.keys() - {"dev"}) == {"a": "bees make honey"}
    with pytest.raises(BadFile, match="no usable explanation"):
        read_explanations(file, {"other"})


def test_the_commands_agree_with_each_other_and_with_the_service(starter, trained, url, files, tiny_judge, tmp_path):
    scoring, scores = ("--model", trained, "--data", files[1], "--service", url, "--out"), tmp_path / "scores.jsonl"
    accuracy = json.loads(starter.run("qa", "evaluate", *scoring, scores, "--json").stdout)["accuracy"]
    assert accuracy == read_record(trained, "qa").metrics["dev"]["accuracy"] >= 0.8
    rows = [json.loads(line) for line in scores.read_text().splitlines()]
    starter.run("qa", "predict", *scoring, tmp_path / "p.csv")
    assert (tmp_path / "p.csv").read_text().splitlines() == [f"{row['id']},{row['answer']}" for row in rows]

    (wrong := tmp_path / "wrong.jsonl").write_text(
        "\n".join(json.dumps(row | {"correct": False}) for row in rows[::-1])
    )
    assert json.loads(starter.run("qa", "compare", wrong, scores, "--json").stdout)["difference"] == accuracy
    assert (
        json.loads(starter.run("qa", "baseline", "--data", files[1], "--service", url, "--json").stdout)["accuracy"]
        > 0.9
    )

    asked = "Where is a revolving door?", "bank", "oven"
    assert "revolving door is found at bank" in starter.run("qa", "ask", "--model", trained, *asked).stdout
    with starter.serve("--judge", tiny_judge, "--qa-model", trained) as served:
        answer = Client(served).answer(asked[0], asked[1:])
        assert httpx2.post(f"{served}/answer", json={"question": "Why?", "choices": ["one"]}).status_code == 422
    assert answer.answer == "A" and sum(choice.probability for choice in answer.choices) == pytest.approx(1)
    assert sum(path.attention for path in answer.choices[0].paths) == pytest.approx(2)
    with pytest.raises(public.ModelUnavailable, match="--qa-model"):
        static_engine(starter).answer(asked[0], asked[1:])


def test_predictions_stay_text_in_a_spreadsheet(tmp_path):
    questions, answers = [UMBRELLA._replace(id='=cmd,"x"', answer=1)], [public.Answer(answer="B", choices=[])]
    write_predictions(tmp_path / "p.csv", questions, answers)
    assert list(csv.reader((tmp_path / "p.csv").read_text().splitlines())) == [['\'=cmd,"x"', "B"]]
    assert are_right(questions, answers) == [True]


def test_the_statistics_have_their_textbook_values():
    assert accuracy_of([True] * 8 + [False] * 2).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert compare([False] * 6 + [True] * 4, [True] * 10).p_value == pytest.approx(2 / 2**6)


@pytest.mark.slow
def test_two_processes_train_one_model(starter, url, files, tiny, tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--master-addr", "127.0.0.1"]
    command = [*launch, "--master-port", str(free_port()), "-m", "conceptpath.cli", "qa", "train", "--device", "cpu"]
    command += ["--train", files[0], "--service", url, "--encoder", tiny, "--out", tmp_path / "model"]
    command += ["--knowledge", "triple,static", "--explanations", files[0]]
    result = subprocess.run(command, env=starter.environment, capture_output=True, text=True, timeout=300)
    assert result.stderr.count("Saved the model") == 1, result.stderr
    record = read_record(tmp_path / "model", "qa")
    assert record.training["steps"] == -(-record.metrics["questions"] // 16)


def test_the_caches_of_old_graphs_are_let_go(tmp_path):
    Cache(tmp_path, "static", "0").put({"key": "other kind"})
    for graph in range(8):
        Cache(tmp_path, "evidence", str(graph)).put({"key": "answer"})
        os.utime(tmp_path / f"evidence-{graph}.sqlite", (graph, graph))
    kept = [*(f"evidence-{graph}" for graph in (4, 5, 6, 7)), "static-0"]
    assert sorted(file.stem for file in tmp_path.iterdir()) == kept
