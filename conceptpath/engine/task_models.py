"""The three tasks as the engine answers them: one request at a time, off the threads that paths need."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from conceptpath.base.errors import ModelUnavailable, QueueFull
from conceptpath.base.extras import require_models
from conceptpath.base.questions import Question, question_of
from conceptpath.client import Knowledge, tasks
from conceptpath.engine.setup import ModelFolders
from conceptpath.models.recipe import DEFAULT_ENCODER
from conceptpath.tasks.defaults import QA_ENCODER

if TYPE_CHECKING:
    from conceptpath.models.encoder import Encoder
    from conceptpath.tasks.entailment.model import Entailer
    from conceptpath.tasks.entailment.task import Task
    from conceptpath.tasks.qa.model import QaModel

MAX_WAITING = 64


class TaskModels:
    def __init__(self, knowledge: Knowledge, folders: ModelFolders, device: str = "auto", static: bool = False) -> None:
        """A task with no model of its own gets the ready one, or else an untuned checkpoint, unless `static`."""
        self._knowledge, self._folders, self._device, self._static = knowledge, folders, device, static
        self._thread, self._places = ThreadPoolExecutor(1, "tasks"), threading.Semaphore(MAX_WAITING)
        self._entailers: dict[str, tuple[Task[Any, Any], Entailer]] = {}
        self._checkpoints: dict[str, Encoder] = {}

    def load_named(self) -> None:
        """So that a bad model stops a service from starting."""
        if self._folders.qa:
            self._qa  # noqa: B018
        for name in ("dialogue", "story"):
            if getattr(self._folders, name):
                self._entailer(name)

    def submit(self, query: tasks.AnswerQuery | tasks.EntailmentQuery | tasks.PlausibilityQuery) -> Future[BaseModel]:
        from conceptpath.tasks.dialogue.reader import dialogue_of
        from conceptpath.tasks.story.reader import story_of

        match query:
            case tasks.AnswerQuery():
                return self._submit(self._answer, question_of(query.model_dump()))
            case tasks.EntailmentQuery():
                return self._submit(self._judge, "dialogue", dialogue_of(query.dialogue, query.hypothesis))
            case tasks.PlausibilityQuery():
                return self._submit(self._judge, "story", story_of(query.story))

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _answer(self, question: Question) -> BaseModel:
        model = self._qa
        from conceptpath.tasks.qa.answering import answer_questions
        from conceptpath.tasks.qa.fetching import Fetcher

        return answer_questions(model, Fetcher(self._knowledge), [question])[0]

    def _judge(self, name: str, item: object) -> Any:
        task, model = self._entailer(name)
        return task.judge(model, [item])[0]

    @cached_property
    def _qa(self) -> "QaModel":
        if not (folder := self._folders.qa) and self._static:
            raise ModelUnavailable("ConceptPath is static. Start it with --qa-model, or without --static.")
        require_models("A QA model")
        from conceptpath.tasks.qa.model import QaModel

        return QaModel.load(folder, self._device) if folder else QaModel.untuned(self._checkpoint(QA_ENCODER))

    def _entailer(self, name: str) -> "tuple[Task[Any, Any], Entailer]":
        if name not in self._entailers:
            if not (folder := getattr(self._folders, name)) and self._static:
                raise ModelUnavailable(f"ConceptPath is static. Start it with --{name}-model, or without --static.")
            require_models(f"The {name} task")
            from conceptpath.tasks.dialogue.task import DialogueTask
            from conceptpath.tasks.story.task import StoryTask

            task = DialogueTask() if name == DialogueTask.name else StoryTask()
            folder = folder or task.ready
            self._entailers[name] = (
                task.load(folder, self._device) if folder else (task, task.untuned(self._checkpoint(DEFAULT_ENCODER)))
            )
        return self._entailers[name]

    def _checkpoint(self, name: str) -> "Encoder":
        from conceptpath.models.encoder import Encoder

        if name not in self._checkpoints:
            self._checkpoints[name] = Encoder(name, self._device)
        return self._checkpoints[name]

    def _submit(self, work: Callable[..., Any], *arguments: object) -> Future[Any]:
        if not self._places.acquire(blocking=False):
            raise QueueFull(f"{MAX_WAITING} requests are waiting for the task models. Try again shortly.")
        future = self._thread.submit(work, *arguments)
        future.add_done_callback(lambda _: self._places.release())
        return future
