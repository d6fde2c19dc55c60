"""Fetching knowledge against an epoch of training, and training against a float32 loop padded to a fixed length.

The peer tunes the same encoder on the same tokens, with its embeddings frozen, 16 questions a batch. It pads
to the longest input of its sample, which is the shortest fixed length that cuts nothing.
"""

import tempfile
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification

from benchmarks.harness import arguments, loaded_place, measured, show, timed
from conceptpath.base.questions import read_questions
from conceptpath.client import Client
from conceptpath.models.encoder import Encoder
from conceptpath.models.recipe import DEFAULT_ENCODER
from conceptpath.tasks.folders import read_record
from conceptpath.tasks.qa.fetching import Fetcher
from conceptpath.tasks.qa.model import QaModel
from conceptpath.tasks.qa.settings import QaSettings, parse_knowledge

BATCH = 16


def padded_rate(examples, steps):
    model = AutoModelForSequenceClassification.from_pretrained(DEFAULT_ENCODER, dtype=torch.float32).train()
    model.base_model.embeddings.requires_grad_(False)
    optimizer = torch.optim.AdamW([value for value in model.parameters() if value.requires_grad], 4e-5)
    width = max(example.length for example in examples)

    def step(some):
        ids = torch.tensor([t.ids + (0,) * (width - len(t.ids)) for example in some for t in example.tokens])
        scores = model(ids, ids != 0).logits[:, 0].view(len(some), -1)
        torch.nn.functional.cross_entropy(scores, torch.tensor([e.question.answer for e in some])).backward()
        optimizer.step()
        optimizer.zero_grad()

    step(examples[:1])
    return steps * BATCH / sum(timed(step, examples[n * BATCH :][:BATCH]) for n in range(steps)), width


def main():
    options = arguments(__doc__, fraction=0.04, peer=2, knowledge="triple")
    train_file = options.data / "commonsenseqa/train.jsonl"
    train, dev = read_questions(train_file), read_questions(train_file.with_name("dev.jsonl"))
    with loaded_place(options) as place, place.serve() as url, tempfile.TemporaryDirectory() as scratch:
        knowledge, out = parse_knowledge(options.knowledge), Path(scratch, "model")
        command = "qa", "train", "--train", train_file, "--service", url, "--knowledge", options.knowledge
        _, memory = measured(place, *command, "--fraction", options.fraction, "--device", "cpu", "--out", out)
        record = read_record(out, "qa")
        rate = record.metrics["questions"] / record.training["seconds"]

        fetcher = Fetcher(Client(url), Path(scratch))
        fetching = timed(fetcher.fetch, train + dev, ["triple", "gloss", "static"])
        epoch = len(train) / rate
        show(f"triples, glosses, static paths: {len(train + dev):,} questions", f"{fetching:.1f} s")
        show(f"an epoch with {options.knowledge}, at the rate below", f"{epoch:.0f} s ({epoch / fetching:.0f}x)")

        sample = train[: record.metrics["questions"]]
        model = QaModel(Encoder(DEFAULT_ENCODER), QaSettings(knowledge=[]))
        peer, width = padded_rate(model.examples(sample, fetcher.fetch(sample, knowledge).facts), options.peer)
        show(f"float32, padded to {width} tokens", f"{peer:.2f} questions/s")
        show("conceptpath qa train", f"{rate:.2f} questions/s ({rate / peer:.1f}x); {memory / 1e9:.1f} GB")


if __name__ == "__main__":
    main()
