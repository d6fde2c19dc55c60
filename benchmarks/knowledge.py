"""Does knowledge, given as a sentence, help a question model where no edge gives the answer away?

One adapter learns from `--questions` of each training set, each with one kind of knowledge drawn at random. It then
answers the dev sets with each kind in turn, so that every comparison is between the same weights.
CommonsenseQA's edges between a question's concept and its choices are hidden throughout.
"""

import tempfile
from functools import partial
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean

import torch

import conceptpath
from benchmarks.harness import arguments, loaded_place, show
from conceptpath.base.questions import read_questions
from conceptpath.client import Failure
from conceptpath.client import Question as Asked
from conceptpath.engine.inquiries import CONVINCING
from conceptpath.engine.ranking import FLOOR
from conceptpath.models.recipe import Recipe
from conceptpath.models.tuning import Tuning
from conceptpath.tasks.adapters import tune_adapter
from conceptpath.tasks.qa.adapting import with_few_choices
from conceptpath.tasks.qa.fetching import NO_FACTS
from conceptpath.tasks.qa.inputs import GLOSS_TOKENS
from conceptpath.tasks.qa.model import Example, QaModel
from conceptpath.tasks.qa.results import are_right
from conceptpath.tasks.qa.settings import QaSettings
from conceptpath.tasks.statistics import compare

# The generator and `facts` would give CommonsenseQA's hidden edges back.
KINDS = {"commonsenseqa": ["none", "static"], "openbookqa": ["none", "static", "generated", "gloss", "facts"]}


class Sentences:
    """Each kind is a method that gives a text, which may be empty, for each choice of a question."""

    def __init__(self, static, with_models):
        self._static, self._with_models = static, with_models

    def none(self, question):
        return [""] * len(question.choices)

    def static(self, question):
        return [path.text if path else "" for path in self._static_paths(question)]

    def judged(self, question):
        """The static path, where the judge finds it sound."""
        paths = [path if path and path.confidence >= FLOOR else None for path in self._static_paths(question)]
        checked = iter(self._with_models.check(path.as_walk() for path in paths if path))
        return [path.text if path and next(checked).confidence >= CONVINCING else "" for path in paths]

    def generated(self, question):
        found = self._paths(self._with_models, self._evidence(question), source="generated", order="score", limit=1)
        return [max(paths, key=lambda path: path.confidence).text if paths else "" for paths in found]

    def gloss(self, question):
        return [
            f"{c.answer_concept}: {c.answer_gloss}" if c.answer_gloss else "" for c in self._evidence(question).choices
        ]

    def facts(self, question):
        found = (self._static.facts(f"{question.stem} {choice}", limit=2) for choice in question.choices)
        return ["; ".join(fact.text for fact in facts) for facts in found]

    def _static_paths(self, question):
        hidden, evidence = set(), self._evidence(question)
        if question.concept and (own := evidence.concepts[:1]):
            hidden = {*own, *self._static.concept(own[0], limit=1).forms}
        found = self._paths(self._static, evidence, source="static")
        kept = ([path for path in paths if path.concepts[-2] not in hidden] for paths in found)
        return [max(paths, key=lambda path: path.confidence, default=None) for paths in kept]

    def _paths(self, engine, evidence, **options):
        """For each choice, those from all the question's concepts."""
        ends = [choice.answer_concept for choice in evidence.choices]
        pairs = [(head, tail) for tail in set(ends) - {None} for head in evidence.concepts if head != tail]
        found = {tail: [] for tail in ends}
        for (_, tail), answer in zip(pairs, engine.paths_batch(pairs, max_hops=2, **options), strict=True):
            found[tail] += [] if isinstance(answer, Failure) else answer.paths
        return [found[tail] for tail in ends]

    def _evidence(self, question):
        asked = Asked(question=question.stem, question_concept=question.concept, choices=question.choices)
        return self._static.evidence([asked])[0]


def example(joiner, sentences, question, kind):
    texts, most = getattr(sentences, kind)(question), GLOSS_TOKENS if kind == "gloss" else None
    tokens = [
        joiner.join([joiner.ids(f"{question.stem} {choice}"), *[joiner.ids(text)[:most]] * bool(text)])
        for choice, text in zip(question.choices, texts, strict=True)
    ]
    return Example(question, tokens, [NO_FACTS] * len(tokens))


def remembering(encoder):
    """A choice with no sentence is the same input under every kind, and is computed once."""
    vectors, compute = {}, encoder.forward

    def forward(sequences):
        if new := list(set(sequences) - vectors.keys()):
            vectors.update(zip(new, compute(new), strict=True))
        return torch.stack([vectors[tokens] for tokens in sequences])

    return forward


def main():
    options, chance = arguments(__doc__, questions=1200, dev=1221), Random(0)
    with (
        loaded_place(options) as place,
        conceptpath.open(place.home, static=True) as static,
        conceptpath.open(place.home) as with_models,
        tempfile.TemporaryDirectory() as scratch,
    ):
        tuning = Tuning(Recipe(), Path(scratch), partial(print, flush=True))
        model = QaModel(tuning.new_encoder(), QaSettings(knowledge=[]))
        with_kind = partial(example, model.encoder.joiner, Sentences(static, with_models))
        learnt = [
            with_kind(with_few_choices(question, chance), chance.choice(kinds))
            for name, kinds in KINDS.items()
            for question in chance.sample(
                read_questions(options.data / name / "train.jsonl", answered=True), options.questions
            )
        ]
        tune_adapter(tuning, model, learnt)
        model.encoder.forward = remembering(model.encoder)

        alone, rows = {}, [(name, kind) for name, kinds in KINDS.items() for kind in kinds]
        for name, kind in [*rows, *product(KINDS, ["judged"])]:
            questions = read_questions(options.data / name / "dev.jsonl", answered=True)[: options.dev]
            examples = [with_kind(question, kind) for question in questions]
            right = are_right(questions, model.answers(examples))
            test = compare(alone.setdefault(name, right), right)
            given = [[tokens.first < len(tokens.ids) for tokens in each.tokens] for each in examples]
            for_right = fmean(has[question.answer] for has, question in zip(given, questions, strict=True))
            for_wrong = fmean(
                h for has, q in zip(given, questions, strict=True) for at, h in enumerate(has) if at != q.answer
            )
            show(
                f"{name}, {kind}",
                f"{test.second}; {test.difference * 100:+.1f}, p = {test.p_value:.2g}; "
                f"given for {for_right:.0%} of right choices and {for_wrong:.0%} of wrong ones",
            )


if __name__ == "__main__":
    main()
