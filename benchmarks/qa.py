"""The ready question model, against `transformers` and ONNX Runtime in batches sorted by length.

`--accuracy N` gives its accuracy instead, on up to N questions of each dev set, `--hidden` of them again with less
evidence. `--training FRACTION` times `qa train`, beside fetching and beside peft with the same adapter.
"""

import random
import tempfile
from itertools import batched
from pathlib import Path
from statistics import fmean, median

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForSequenceClassification

import conceptpath
from benchmarks.harness import arguments, loaded_place, measured, show, timed
from benchmarks.task_peer import BFLOAT16, compare, padded
from conceptpath.base.questions import read_questions
from conceptpath.client import Client
from conceptpath.models.encoder import Encoder
from conceptpath.models.recipe import DEFAULT_ENCODER, RANK, Recipe
from conceptpath.tasks.adapters import ready_adapter
from conceptpath.tasks.folders import read_record
from conceptpath.tasks.qa.answering import answer_questions
from conceptpath.tasks.qa.everyday import everyday_questions
from conceptpath.tasks.qa.fetching import Fetcher
from conceptpath.tasks.qa.model import QaModel
from conceptpath.tasks.qa.results import are_right, evaluation_of
from conceptpath.tasks.qa.settings import QaSettings
from conceptpath.tasks.statistics import compare as paired

PEER_QUESTIONS = 64


def dev_questions(options, name, count):
    """A larger sample starts with the smaller."""
    questions = read_questions(options.data / name / "dev.jsonl", answered=True)
    random.Random(0).shuffle(questions)
    return questions[:count]


def speed(options, model, fetcher):
    questions = dev_questions(options, "commonsenseqa", options.questions)
    examples = model.examples(questions, fetcher.fetch(questions, ["triple"]).facts)
    inputs = [tokens for example in examples for tokens in example.tokens]
    compare("qa", len(questions), "questions", lambda: answer_questions(model, fetcher, questions), inputs)
    alone = median(timed(answer_questions, model, fetcher, [question]) for question in questions[:9])
    show("one question of five choices", f"{alone:.2f} s")


def accuracy(options, model, fetcher):
    def scored(label, questions, sources, beside=None):
        answers = model.answers(model.examples(questions, fetcher.fetch(questions, sources).facts))
        result, right = evaluation_of(questions, answers), are_right(questions, answers)
        best = [max(choice.probability for choice in answer.choices) for answer in answers]
        sure = [is_right for is_right, chance in zip(right, best, strict=True) if chance >= 0.9]
        text = f"{result}; majority {result.majority_accuracy:.1%}; mean confidence {fmean(best):.1%}"
        text += f"; {sum(sure)} right of {len(sure)} at 90% or more"
        if beside:
            test = paired(right, beside[: len(right)])
            text += f"; {test.second.accuracy:.1%} of these with all evidence, p = {test.p_value:.2g}"
        show(label, text)
        return right

    scored("everyday", everyday_questions("test"), ["triple"])
    for name in ("commonsenseqa", "openbookqa"):
        questions = dev_questions(options, name, options.accuracy)
        right, few = scored(name, questions, ["triple"]), questions[: options.hidden]
        if few:
            scored("  with no evidence", few, [], right)
        if any(question.concept for question in few):
            scored("  with no question_concept", [q._replace(concept=None) for q in few], ["triple"], right)


def peft_rate(examples):
    model = AutoModelForSequenceClassification.from_pretrained(DEFAULT_ENCODER, dtype=torch.float32)
    depth = model.config.num_hidden_layers
    upper = rf".*\.({'|'.join(map(str, range(depth // 3, depth)))})\..*(proj|dense)"
    model = get_peft_model(model, LoraConfig(r=RANK, target_modules=upper)).eval()
    optimizer = torch.optim.AdamW([value for value in model.parameters() if value.requires_grad])

    def step(some):
        with torch.autocast("cpu", enabled=BFLOAT16):
            scores = model(*padded([tokens for e in some for tokens in e.tokens])).logits[:, 0].view(len(some), -1)
        torch.nn.functional.cross_entropy(scores, torch.tensor([e.question.answer for e in some])).backward()
        optimizer.step()
        optimizer.zero_grad()

    step(examples[:1])
    batches = batched(sorted(examples, key=lambda example: example.length), Recipe().batch_size)
    return len(examples) / sum(timed(step, some) for some in batches)


def training(options, place):
    train_file = options.data / "commonsenseqa/train.jsonl"
    train, dev = read_questions(train_file), read_questions(train_file.with_name("dev.jsonl"))
    with place.serve("--static") as url, tempfile.TemporaryDirectory() as scratch:
        command = "qa", "train", "--train", train_file, "--service", url, "--fraction", options.training
        _, memory = measured(place, *command, "--device", "cpu", "--out", out := Path(scratch, "model"))
        record = read_record(out, "qa")
        rate = record.metrics["questions"] / record.training["seconds"]

        fetcher = Fetcher(Client(url), Path(scratch))
        fetching = timed(fetcher.fetch, train + dev, ["triple", "gloss", "static"])
        epoch = len(train) / rate
        show(f"triples, glosses, static paths: {len(train + dev):,} questions", f"{fetching:.1f} s")
        show("an epoch with triples, at the rate below", f"{epoch:.0f} s ({epoch / fetching:.0f}x)")

        sample = random.Random(0).sample(train, PEER_QUESTIONS)
        model = QaModel(Encoder(DEFAULT_ENCODER), QaSettings(knowledge=[]))
        peer = peft_rate(model.examples(sample, fetcher.fetch(sample, ["triple"]).facts))
        show("conceptpath qa train", f"{rate:.2f} questions/s against {peer:.2f} ({rate / peer:.1f}x)")
        show("its memory", f"{memory / 1e9:.1f} GB")


def main():
    options = arguments(__doc__, questions=16, accuracy=0, hidden=0, training=0.0)
    with loaded_place(options) as place:
        if options.training:
            training(options, place)
            return
        with conceptpath.open(place.home, static=True) as engine:
            measure = accuracy if options.accuracy else speed
            measure(options, QaModel.load(ready_adapter("qa"), "cpu"), Fetcher(engine))


if __name__ == "__main__":
    main()
