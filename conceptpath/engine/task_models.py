"""The three tasks as the service answers them: one request at a time, off the threads that paths need."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from conceptpath.base.errors import ModelUnavailable, QueueFull
from conceptpath.base.extras import require_models
from conceptpath.base.questions import question_of
from conceptpath.client import Knowledge, tasks
from conceptpath.tasks.recipe import DEFAULT_ENCODER

if TYPE_CHECKING:
    from conceptpath.models.encoder import Encoder
    from conceptpath.tasks.entailment.model import Entailer
    from conceptpath.tasks.entailment.task import Task

MAX_WAITING = 64
Result = TypeVar("Result")


class ModelFolders(NamedTuple):
    qa: Path | None = None
    dialogue: Path | None = None
    story: Path | None = None
    checkpoint: str | None = DEFAULT_ENCODER
    """Loaded when first needed, for dialogues or stories that have no model of their own."""


class TaskModels:
    def __init__(self, knowledge: Knowledge, folders: ModelFolders, device: str = "auto") -> None:
        """The models that were named are loaded now, so that a bad one stops the service from starting."""
        self._knowledge, self._folders, self._device = knowledge, folders, device
        self._thread, self._places = ThreadPoolExecutor(1, "tasks"), threading.Semaphore(MAX_WAITING)
        self._entailers: dict[str, tuple[Task[Any, Any], Entailer]] = {}
        self._qa = None
        if folders.qa:
            require_models("--qa-model")
            from conceptpath.tasks.qa.model import QaModel

            self._qa = QaModel.load(folders.qa, device)
        for name in ("dialogue", "story"):
            if getattr(folders, name):
                self._entailer(name)

    def answer(self, query: tasks.Question) -> Future[tasks.Answer]:
        question = question_of(query.model_dump())
        if not (model := self._qa):
            raise ModelUnavailable("No model answers questions here. Start the service with --qa-model.")
        from conceptpath.tasks.qa.answering import answer_questions
        from conceptpath.tasks.qa.fetching import Fetcher

        return self._submit(lambda: answer_questions(model, Fetcher(self._knowledge), [question])[0])

    def entailment(self, query: tasks.EntailmentQuery) -> Future[tasks.Entailment]:
        from conceptpath.tasks.dialogue.reader import dialogue_of

        return self._judge("dialogue", dialogue_of(query.dialogue, query.hypothesis))

    def plausibility(self, query: tasks.PlausibilityQuery) -> Future[tasks.Plausibility]:
        from conceptpath.tasks.story.reader import story_of

        return self._judge("story", story_of(query.story))

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _judge(self, name: str, item: object) -> Future[Any]:
        def work() -> Any:
            task, model = self._entailer(name)
            return task.judge(model, [item])[0]

        return self._submit(work)

    def _entailer(self, name: str) -> "tuple[Task[Any, Any], Entailer]":
        if name not in self._entailers:
            if not (folder := getattr(self._folders, name)) and not self._folders.checkpoint:
                raise ModelUnavailable(f"This service is static. Start it with --{name}-model, or without --static.")
            require_models(f"The {name} task")
            from conceptpath.tasks.dialogue.task import DialogueTask
            from conceptpath.tasks.story.task import StoryTask

            task = DialogueTask() if name == DialogueTask.name else StoryTask()
            self._entailers[name] = (
                task.load(folder, self._device) if folder else (task, task.untuned(self._checkpoint))
            )
        return self._entailers[name]

    @cached_property
    def _checkpoint(self) -> "Encoder":
        from conceptpath.models.encoder import Encoder

        return Encoder(self._folders.checkpoint or "", self._device)

    def _submit(self, work: Callable[[], Result]) -> Future[Result]:
        if not self._places.acquire(blocking=False):
            raise QueueFull(f"{MAX_WAITING} requests are waiting for the task models. Try again shortly.")
        future = self._thread.submit(work)
        future.add_done_callback(lambda _: self._places.release())
        return future
