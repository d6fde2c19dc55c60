"""A trained model's answers, with the knowledge it was trained to read."""

from collections.abc import Sequence
from pathlib import Path

from conceptpath.base.progress import progress
from conceptpath.base.questions import Question
from conceptpath.client.tasks import Answer
from conceptpath.tasks.qa.fetching import Fetcher
from conceptpath.tasks.qa.model import QaModel


def answer_questions(
    model: QaModel, fetcher: Fetcher, questions: Sequence[Question], file: Path | None = None
) -> list[Answer]:
    settings = model.settings
    sources = [] if settings.graph_optional and fetcher.lacks_graph() else settings.knowledge
    facts = fetcher.fetch(questions, sources, settings.generator).facts
    with progress("Answering", len(questions), shown=bool(file)) as advance:
        return model.answers(model.examples(questions, facts, file), advance)
