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
from conceptpath.base.logistic import fit_logistic
from conceptpath.base.questions import read_questions
from conceptpath.engine import relevance
from conceptpath.engine.concept_vectors import ConceptVectors
from conceptpath.engine.fact_choice import shortlist
from conceptpath.engine.leads import Leads, find_leads
from conceptpath.engine.likeness import leads_with_likeness, with_sentences
from conceptpath.engine.passages import passages
from conceptpath.models.embedder import Embedder

CUES, UNITS, ASKED = 150, 32, 6
# A question is learnt from this many of its leads: those that reach the answer, the most deceptive, and a few more.
KEPT, DECEPTIVE = 128, 100
BATCH, EPOCHS = 64, (2, 6)
UNLABELLED = {"graph": 6, "vectors": 10, "sentences": 0}
FIRMNESS = 50


class Example(NamedTuple):
    leads: Leads
    useful: np.ndarray
    labelled: np.ndarray


class Network(nn.Module):
    """As `relevance.Answering` computes it."""

    def __init__(self, labels, cues, sample):
        super().__init__()
        self.labels, self.cues = labels, cues
        self.mean, self.spread = torch.tensor(sample.mean(0)), torch.tensor(sample.std(0) + 1e-3)
        self.inputs, self.output = nn.Linear(sample.shape[1], UNITS), nn.Linear(UNITS, 1, bias=False)
        self.asked = nn.Linear(len(cues), ASKED)
        self.relations, self.answers = (nn.Parameter(torch.randn(len(labels), n) / 10) for n in (UNITS, ASKED))

    def forward(self, features, labels, cues):
        hidden = self.inputs((features - self.mean) / self.spread) + functional.embedding(labels, self.relations)
        return self.output(hidden.relu())[..., 0] + (self.asked(cues) @ self.answers.T).gather(1, labels)

    def packed(self, examples, rows):
        """Its inputs, and then which leads reach the answer, and which are more than padding."""

        def padded(columns):
            chosen = [torch.as_tensor(column[own]) for column, own in zip(columns, rows, strict=True)]
            return nn.utils.rnn.pad_sequence(chosen, batch_first=True)

        return [
            padded(each.leads.features for each in examples).float(),
            padded(each.leads.label for each in examples).long(),
            torch.tensor([[cue in each.leads.cues for cue in self.cues] for each in examples]).float(),
            padded(each.useful for each in examples),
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
            "asked": listed(self.asked.bias),
            "cues": table(self.cues, self.asked.weight.T),
            "relations": table(self.labels, self.relations),
            "answers": table(self.labels, self.answers),
        }


def learn(network, packed, epochs):
    steps = [rows for _ in range(epochs) for rows in torch.randperm(len(packed[0])).split(BATCH)]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, len(steps), pct_start=0.1)
    for rows in steps:
        *inputs, useful, real = (column[rows] for column in packed)
        shares = network(*inputs).masked_fill(~real, -1e4).log_softmax(1)
        optimizer.zero_grad()
        (-shares.masked_fill(~useful, -1e4).logsumexp(1).mean()).backward()
        optimizer.step()
        schedule.step()


def fit_answering(graph, questions):
    torch.manual_seed(0)
    random, answering = np.random.default_rng(0), None
    cues = Counter(cue for each in questions for cue in each.leads.cues)
    sample = np.vstack([each.leads.features for each in questions[:500]], dtype=np.float32)
    network = Network(graph.labels, sorted(cue for cue, _ in cues.most_common(CUES)), sample)

    def kept(example):
        deceptive = np.argsort(-answering.shares(graph, example.leads))[:DECEPTIVE] if answering else []
        rows = [*np.flatnonzero(example.useful), *deceptive, *random.permutation(len(example.useful))[:KEPT]]
        return np.array(list(dict.fromkeys(rows))[:KEPT])

    for epochs in EPOCHS:
        learn(network, network.packed(questions, list(map(kept, questions))), epochs)
        answering = relevance.Answering(network.weights())
    return network.weights()


def fit_usefulness(graph, texts, unlabelled, vector_width=0):
    """Of each text's leads that were never offered, `unlabelled` are drawn and taken to be useless."""
    random = np.random.default_rng(0)
    rows = [
        np.r_[np.flatnonzero(each.labelled), random.permutation(np.flatnonzero(~each.labelled))[:unlabelled]]
        for each in texts
    ]

    def stacked(column):
        return np.concatenate([column(each)[own] for each, own in zip(texts, rows, strict=True)])

    measured, truths = stacked(lambda each: each.leads.features), stacked(lambda each: each.useful)
    marks = stacked(lambda each: np.hstack([each.leads.hints, np.eye(len(graph.labels))[each.leads.label]]))
    # Scaled, so that each is drawn towards zero alike.
    spreads = measured[:, : measured.shape[1] - vector_width].std(0) + 0.02
    scale = np.r_[spreads, np.full(vector_width, 0.33), np.full(marks.shape[1], 0.2)]
    columns = np.hstack([measured, marks])
    scaled = np.c_[(columns - columns.mean(0)) / scale, np.full(len(columns), 10)]
    *fitted, bias = fit_logistic(scaled, truths, [0] * scaled.shape[1], FIRMNESS)
    weights, bias = fitted / scale, 10 * bias - columns.mean(0) @ (fitted / scale)

    logits, pulls, calibrations = columns @ weights + bias, stacked(lambda each: each.leads.pulls), {}
    for sought in relevance.ANSWERING:
        asks = stacked(lambda each, sought=sought: np.full(len(each.useful), each.leads.sought == sought))
        blended = (logits + relevance.USEFUL_PULL * pulls)[asks]
        calibrations[sought] = fit_logistic(np.c_[np.ones_like(blended), blended], truths[asks], [0, 1], 1)
    *coefficients, bias = np.round([*weights, bias], 4).tolist()
    return {
        "features": coefficients[: -len(graph.labels)],
        "relations": dict(zip(graph.labels, coefficients[-len(graph.labels) :], strict=True)),
        "bias": bias,
        "open": calibrations,
    }


def unaided(example, width):
    """As it would be with no vectors: the leads of mentioned concepts, and their first `width` features."""
    rows = np.flatnonzero(np.array([bool(seed.phrase) for seed in example.leads.seeds])[example.leads.seed])
    leads = example.leads._replace(features=example.leads.features[:, :width]).only(rows)
    return Example(leads, example.useful[rows], example.labelled[rows])


def fit_ranker(graph, kind, answering, texts):
    pulls = relevance.Answering(answering).pulls
    pulled = [each._replace(leads=each.leads._replace(pulls=pulls(graph, each.leads))) for each in texts]
    return {"answering": answering, **fit_usefulness(graph, pulled, UNLABELLED[kind])}


def finalists(graph, vectors, weights, leads, text):
    leads, _ = relevance.Ranker(weights).rank(graph, leads)
    return with_sentences(graph, vectors, leads.only(shortlist(graph, leads, 10)), vectors.of(passages(text)))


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
    options = arguments(__doc__, write="no", questions=5600)
    with loaded_place(options) as place:
        graph = place.graph()
        vectors, labels, texts = ConceptVectors(graph, Embedder()), everyday.labels(), everyday.texts("train")

        def leads_of(text):
            return leads_with_likeness(graph, vectors, text, vectors.of(passages(text)))

        asked = read_questions(options.data / "commonsenseqa/train.jsonl")[: options.questions]
        questions = [from_question(graph, leads, each) for each in asked if (leads := leads_of(each.stem))]
        found = {name: from_text(graph, leads_of(text), name, labels) for name, text in texts.items()}
        width, fitted = find_leads(graph, "dog").features.shape[1], {}
        for kind, seen in (("graph", lambda each: unaided(each, width)), ("vectors", lambda each: each)):
            answerable = [each for each in map(seen, questions) if each.useful.any()]
            show(f"{kind}: questions with a lead to their answer", f"{len(answerable):,} of {len(asked):,}")
            fitted[kind] = fit_ranker(graph, kind, fit_answering(graph, answerable), map(seen, found.values()))
        read = {name: finalists(graph, vectors, fitted["vectors"], found[name].leads, texts[name]) for name in texts}
        examples = [from_text(graph, leads, name, labels) for name, leads in read.items()]
        fitted["sentences"] = fit_usefulness(graph, examples, UNLABELLED["sentences"], vectors.of(["any"]).shape[1])
        if options.write == "yes":
            write(fitted)


if __name__ == "__main__":
    main()
