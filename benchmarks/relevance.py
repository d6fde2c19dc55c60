"""Fits the rankers of facts to CommonsenseQA's training questions and the labelled everyday training texts.

A question teaches which leads reach its answer. Only its stem is read. With --write yes, the weights replace those
in conceptpath/engine/relevance.json.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
import orjson
import torch
from torch import nn
from torch.nn import functional

from benchmarks import everyday
from benchmarks.harness import arguments, loaded_place, show
from conceptpath.base.questions import read_questions
from conceptpath.engine import relevance
from conceptpath.engine.concept_vectors import ConceptVectors
from conceptpath.engine.leads import Leads, find_leads
from conceptpath.engine.likeness import with_likeness
from conceptpath.models.embedder import Embedder

CUES, UNITS, ASKED = 150, 32, 6
# Each text is learnt from this many of its leads: the labelled, the most deceptive, and a few by chance.
KEPT, DECEPTIVE = 128, 100
QUESTIONS_AT_ONCE, TEXTS_AT_ONCE, EPOCHS = 64, 16, 6
# The everyday texts are few, but they are what facts are for.
TEXT_WEIGHT, LABEL_WEIGHT = 0.5, 2.0


class Example(NamedTuple):
    leads: Leads
    useful: np.ndarray
    labelled: np.ndarray


class Network(nn.Module):
    """As `relevance.Ranker` computes it."""

    def __init__(self, labels, cues, sample):
        super().__init__()
        self.labels, self.cues, self.width = labels, cues, sample.shape[1]
        self.mean, self.spread = torch.tensor(sample.mean(0)), torch.tensor(sample.std(0) + 1e-3)
        self.inputs, self.output = nn.Linear(self.width, UNITS), nn.Linear(UNITS, 1)
        self.asked = nn.Linear(len(cues), ASKED)
        self.relations, self.answers = (nn.Parameter(torch.randn(len(labels), n) / 10) for n in (UNITS, ASKED))

    def forward(self, features, labels, cues):
        hidden = self.inputs((features - self.mean) / self.spread) + functional.embedding(labels, self.relations)
        return self.output(hidden.relu())[..., 0] + (self.asked(cues) @ self.answers.T).gather(1, labels)

    def packed(self, examples, rows):
        """Its inputs, and then which leads are useful, labelled, and more than padding."""

        def padded(columns):
            chosen = [torch.as_tensor(column[own]) for column, own in zip(columns, rows, strict=True)]
            return nn.utils.rnn.pad_sequence(chosen, batch_first=True)

        return [
            padded(each.leads.features[:, : self.width] for each in examples).float(),
            padded(each.leads.label for each in examples).long(),
            torch.tensor([[cue in each.leads.cues for cue in self.cues] for each in examples]).float(),
            padded(each.useful for each in examples),
            padded(each.labelled for each in examples),
            padded(np.ones_like(each.useful) for each in examples),
        ]

    @torch.no_grad()
    def weights(self):
        def listed(values):
            return values.double().round(decimals=4).tolist()

        def table(names, values):
            return dict(zip(names, listed(values), strict=True))

        inputs = self.inputs.weight / self.spread
        return {
            "inputs": listed(inputs.T),
            "bias": listed(self.inputs.bias - inputs @ self.mean),
            "output": listed(self.output.weight[0]),
            "offset": listed(self.output.bias[0]),
            "asked": listed(self.asked.bias),
            "cues": table(self.cues, self.asked.weight.T),
            "relations": table(self.labels, self.relations),
            "answers": table(self.labels, self.answers),
        }


def losses(network, batch):
    """That a useful lead comes first; that all do; and that each labelled one has its chance of being useful."""
    *inputs, useful, labelled, real = batch
    logits = network(*inputs).masked_fill(~real, -1e4)
    shares = logits.log_softmax(1)
    return (
        -shares.masked_fill(~useful, -1e4).logsumexp(1).mean(),
        -(shares * useful).sum() / useful.sum(),
        functional.binary_cross_entropy_with_logits(logits[labelled], useful[labelled].float()),
    )


def learn(network, questions, texts, epochs):
    steps = [rows for _ in range(epochs) for rows in torch.randperm(len(questions[0])).split(QUESTIONS_AT_ONCE)]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, len(steps), pct_start=0.1)
    for rows in steps:
        loss = losses(network, [column[rows] for column in questions])[0]
        rows = torch.randperm(len(texts[0]))[:TEXTS_AT_ONCE]
        _, order, chances = losses(network, [column[rows] for column in texts])
        optimizer.zero_grad()
        (loss + TEXT_WEIGHT * order + LABEL_WEIGHT * chances).backward()
        optimizer.step()
        schedule.step()


def fit(graph, questions, texts, width):
    """The weights of a ranker that reads the first `width` features."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    cues = Counter(cue for each in questions for cue in each.leads.cues)
    sample = np.vstack([each.leads.features[:, :width] for each in questions[:500]], dtype=np.float32)
    network = Network(graph.labels, sorted(cue for cue, _ in cues.most_common(CUES)), sample)

    def kept(example, ranker):
        order = random.permutation(len(example.useful))
        if ranker:
            logits = ranker.logits(graph, example.leads._replace(features=example.leads.features[:, :width]))
            order = np.concatenate([np.argsort(-logits)[:DECEPTIVE], order])
        return np.array(list(dict.fromkeys([*np.flatnonzero(example.labelled).tolist(), *order.tolist()]))[:KEPT])

    ranker = None
    for epochs in (2, EPOCHS):
        packed = [network.packed(some, [kept(each, ranker) for each in some]) for some in (questions, texts)]
        learn(network, *packed, epochs)
        ranker = relevance.Ranker(network.weights())
    return network.weights()


def from_question(graph, leads, question):
    answer = graph.lookup.match(question.choices[question.answer])
    reaches = np.isin(leads.far, answer.forms if answer else [])
    return Example(leads, reaches, reaches)


def from_text(graph, leads, name, labels):
    verdicts = [labels.get((name, everyday.key(leads.path(graph, row).route))) for row in range(len(leads.far))]
    return Example(
        leads, np.array([bool(each) for each in verdicts]), np.array([each is not None for each in verdicts])
    )


def write(fitted):
    relevance.FILE.write_bytes(orjson.dumps(fitted, option=orjson.OPT_APPEND_NEWLINE))


def main():
    options = arguments(__doc__, write="no", questions=8500)
    with loaded_place(options) as place:
        graph = place.graph()
        vectors, labels = ConceptVectors(graph, Embedder()), everyday.labels()

        def leads_of(text):
            return (leads := find_leads(graph, text)) and with_likeness(graph, vectors, leads, text)

        asked = read_questions(options.data / "commonsenseqa/train.jsonl")[: options.questions]
        questions = [from_question(graph, leads, each) for each in asked if (leads := leads_of(each.stem))]
        texts = [from_text(graph, leads_of(text), name, labels) for name, text in everyday.texts("train").items()]
        questions, texts = ([each for each in some if each.useful.any()] for some in (questions, texts))
        show("questions and texts with a useful lead", f"{len(questions):,} and {len(texts):,}")
        widths = {"graph": find_leads(graph, "dog").features.shape[1], "vectors": texts[0].leads.features.shape[1]}
        fitted = {kind: fit(graph, questions, texts, width) for kind, width in widths.items()}
        if options.write == "yes":
            write(fitted)


if __name__ == "__main__":
    main()
