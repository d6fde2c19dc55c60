"""Training a model for multiple-choice questions."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from conceptpath.base.questions import read_questions
from conceptpath.models.loop import Score
from conceptpath.models.tuning import Tuning, split_for_training
from conceptpath.tasks.folders import check_destination, finish_run
from conceptpath.tasks.qa.explanations import Explainer, read_explanations
from conceptpath.tasks.qa.fetching import Fetcher
from conceptpath.tasks.qa.model import Example, QaModel
from conceptpath.tasks.qa.pooling import GeneratedPool, vector_width
from conceptpath.tasks.qa.results import are_right
from conceptpath.tasks.qa.settings import QaSettings
from conceptpath.tasks.statistics import accuracy_of

SET_ASIDE = 0.05
VECTOR_SAMPLE = 20_000


def train_qa(
    tuning: Tuning,
    fetcher: Fetcher,
    knowledge: list[str],
    train_file: Path,
    dev_file: Path | None,
    explanations_file: Path | None,
    out: Path,
) -> None:
    every, dev = read_questions(train_file, answered=True), read_questions(dev_file, answered=True) if dev_file else []
    stems = [question.stem.casefold() for question in every]
    learnt, aside = split_for_training(every, stems, tuning.recipe.fraction, SET_ASIDE)
    explanations = {}
    if explanations_file:
        scored = {question.stem.casefold() for question in dev}
        explanations = read_explanations(explanations_file, {q.id for q in learnt if q.stem.casefold() not in scored})
    check_destination(out)
    encoder = tuning.new_encoder()

    with tuning.leader_first():
        facts, graph, generator = fetcher.fetch([*learnt, *aside, *dev], knowledge)
    paths = {
        source: [path for known in facts[: len(learnt)] for f in known for path in f.paths.get(source, {}).values()]
        for source in ("static", "generated")
    }
    settings = QaSettings(
        knowledge=knowledge,
        graph=graph,
        generator=generator,
        vector_width=max(map(vector_width, paths["generated"][:1]), default=0),
        steps=sorted({step for path in paths["static"] for step in path.steps}),
        explanations=len(explanations),
    )
    model = QaModel(encoder, settings)
    for pool in model.pools.values():
        if isinstance(pool, GeneratedPool):
            pool.fit(paths["generated"][:VECTOR_SAMPLE])
    examples = model.examples([*learnt, *aside], facts[: len(learnt) + len(aside)], train_file)
    examples, checked = examples[: len(learnt)], examples[len(learnt) :]
    reported = model.examples(dev, facts[len(learnt) + len(aside) :], dev_file)
    if explanations:
        model.explainer = Explainer(encoder, list(explanations.values()))
        for example in examples:
            example.explanation = explanations.get(example.question.id)

    tuning.report(f"Training on {len(learnt):,} questions, with {len(aside):,} more set aside to choose a checkpoint.")
    at = tuning.tune(model, examples, (lambda: _score(model, checked)) if checked else None, str(settings))
    model.explainer = None
    metrics: dict[str, Any] = {"questions": len(learnt), "set_aside": len(aside)}
    if dev and tuning.leads:
        metrics["dev"] = accuracy_of(are_right(dev, model.answers(reported)))
        tuning.report(f"Accuracy on {dev_file}: {metrics['dev']}.")
    finish_run(tuning, out, "qa", model, at, settings, **metrics)


def _score(model: QaModel, examples: Sequence[Example]) -> Score:
    questions, answers = [example.question for example in examples], model.answers(examples)
    return Score(
        accuracy=fmean(are_right(questions, answers)),
        merit=fmean(a.choices[q.answer or 0].probability for q, a in zip(questions, answers, strict=True)),
        chance=fmean(1 / len(question.choices) for question in questions),
    )
