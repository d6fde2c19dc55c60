"""The recipe of the ready question model."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from conceptpath.base.errors import InvalidRequest
from conceptpath.base.questions import Question, read_questions
from conceptpath.models.tuning import Tuning, split_for_training
from conceptpath.tasks.adapters import check_adapter_run, read_adapter, save_adapter, tune_adapter
from conceptpath.tasks.qa.everyday import everyday_questions
from conceptpath.tasks.qa.fetching import NO_FACTS, ChoiceFacts, Fetcher
from conceptpath.tasks.qa.model import QaModel
from conceptpath.tasks.qa.settings import QaSettings

# More questions with fewer choices each teach more in the same time.
WRONG_CHOICES = 2
# A user's question names no concept, and a user's graph may lack an edge or every edge.
WITHOUT_CONCEPT, WITHOUT_TRIPLES, WITHOUT_ONE_TRIPLE = 0.45, 0.35, 0.15
EVERYDAY_TIMES = 2


def train_adapter(
    tuning: Tuning, fetcher: Fetcher, files: Sequence[Path], out: Path, start: Path | None = None
) -> None:
    """On the everyday questions and a `fraction` of those in the files, with part of their evidence hidden."""
    check_adapter_run(tuning, out)
    earlier, weights = read_adapter(start, "qa") if start else (None, None)
    if earlier and earlier.encoder != tuning.recipe.encoder:
        raise InvalidRequest(f"{start} is an adapter for {earlier.encoder}. Give that as --encoder.")
    every = [question for file in files for question in read_questions(file, answered=True)]
    stems = [question.stem.casefold() for question in every]
    given, _ = split_for_training(every, stems, tuning.recipe.fraction, 0, last=bool(start))
    everyday, chance = everyday_questions("training"), Random(tuning.recipe.seed)
    questions = [_cut_down(question, chance) for question in [*given, *everyday * EVERYDAY_TIMES]]
    with tuning.leader_first():
        facts, graph, _ = fetcher.fetch(questions, ["triple"])
    settings = QaSettings(knowledge=["triple"], graph=graph, graph_optional=True)
    model = QaModel(tuning.new_encoder(), settings)
    examples = model.examples(questions, [_partly_hidden(known, chance) for known in facts])
    tokens = sum(len(tokens.ids) for example in examples for tokens in example.tokens)
    tuning.report(f"Training on {len(examples):,} questions, of {tokens:,} tokens.")
    adapter = tune_adapter(tuning, model, examples, weights)
    learnt = {"everyday": len(everyday), "given": len(given) + (earlier.learnt["given"] if earlier else 0)}
    save_adapter(tuning, out, "qa", settings, adapter, learnt=learnt)


def with_few_choices(question: Question, chance: Random) -> Question:
    """The right one comes first."""
    right = question.choices[question.answer or 0]
    wrong = [choice for choice in dict.fromkeys(question.choices) if choice != right]
    return question._replace(
        choices=[right, *chance.sample(wrong, min(WRONG_CHOICES, len(wrong)))] if wrong else [right, right], answer=0
    )


def _cut_down(question: Question, chance: Random) -> Question:
    question = with_few_choices(question, chance)
    return question._replace(concept=None) if chance.random() < WITHOUT_CONCEPT else question


def _partly_hidden(known: list[ChoiceFacts], chance: Random) -> list[ChoiceFacts]:
    share = 1 if chance.random() < WITHOUT_TRIPLES else WITHOUT_ONE_TRIPLE
    return [NO_FACTS if chance.random() < share else facts for facts in known]
