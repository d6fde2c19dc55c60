"""The three tasks as the engine answers them: in turns, off the threads that paths need."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import Context
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from conceptpath.base.errors import ModelUnavailable, QueueFull
from conceptpath.base.extras import require_models
from conceptpath.base.questions import question_of
from conceptpath.client import Knowledge, tasks
from conceptpath.engine.setup import Setup
from conceptpath.engine.task_turns import TaskTurns
from conceptpath.models.slices import before_slice, give_way

if TYPE_CHECKING:
    from conceptpath.tasks.adapters import Frozen

MAX_WAITING = 64


type TaskQuery = tasks.AnswerQuery | tasks.EntailmentQuery | tasks.PlausibilityQuery


class TaskRequest(NamedTuple):
    task: str
    item: Any = None
    """A question, dialogue or story. With none, the task's model is only loaded."""


def request_for(query: TaskQuery) -> TaskRequest:
    from conceptpath.tasks.dialogue.reader import dialogue_of
    from conceptpath.tasks.story.reader import story_of

    match query:
        case tasks.AnswerQuery():
            return TaskRequest("qa", question_of(query.model_dump()))
        case tasks.EntailmentQuery():
            return TaskRequest("dialogue", dialogue_of(query.dialogue, query.hypothesis))
        case tasks.PlausibilityQuery():
            return TaskRequest("story", story_of(query.story))


class TaskModels:
    def __init__(self, knowledge: Knowledge, home: Path, setup: Setup) -> None:
        """A task with no model of its own gets the ready one, unless the setup is static."""
        self._knowledge, self._home = knowledge, home
        self._folders, self._device, self._static = setup.tasks, setup.device, setup.static
        # A thread for each request, so that a long one can stop halfway. Only one computes at a time.
        self._threads, self._turns = ThreadPoolExecutor(MAX_WAITING, "tasks"), TaskTurns()
        self._admitting, self._open = threading.Lock(), set[Future[Any]]()
        self._models: dict[str, Any] = {}
        self._loading = threading.Lock()

    def submit(self, request: TaskRequest) -> Future[Any]:
        """Cancelling the future stops the work at the end of its slice."""
        return self._submit(self._respond, *request)

    def close(self) -> None:
        self._threads.shutdown(wait=False)
        for request in self._open.copy():
            request.cancel()

    def _respond(self, name: str, item: Any) -> Any:
        loaded = self._model(name)
        if item is None:
            return None
        if name != "qa":
            task, model = loaded
            return task.judge(model, [item])[0]
        from conceptpath.tasks.qa.answering import answer_questions
        from conceptpath.tasks.qa.fetching import Fetcher

        return answer_questions(loaded, Fetcher(self._knowledge), [item])[0]

    def _model(self, name: str) -> Any:
        """Returns in the turn of this thread. Loading a model holds up no request for another that is loaded."""
        if not (saved := getattr(self._folders, name)) and self._static:
            raise ModelUnavailable(f"ConceptPath is static. Start it with --{name}-model, or without --static.")
        require_models("A QA model" if name == "qa" else f"The {name} task")
        if name not in self._models:
            with self._loading:
                if name not in self._models:
                    # In a context of its own: a model's trial run is neither sliced nor cancelled.
                    self._models[name] = Context().run(self._load, name, saved)
        from conceptpath.models.devices import CORES, use_cores

        use_cores(CORES)
        give_way()
        return self._models[name]

    def _load(self, name: str, saved: Path | None) -> Any:
        from conceptpath.tasks.adapters import ready_adapter
        from conceptpath.tasks.dialogue.task import DialogueTask
        from conceptpath.tasks.qa.model import QaModel
        from conceptpath.tasks.story.task import StoryTask

        kinds: dict[str, Any] = {"qa": QaModel, "dialogue": DialogueTask, "story": StoryTask}
        return kinds[name].load(saved or ready_adapter(name), self._device, self._shared_encoders)

    @cached_property
    def _shared_encoders(self) -> "Frozen":
        from conceptpath.tasks.adapters import shared_encoders

        return shared_encoders(self._home)

    def _submit(self, work: Callable[..., Any], *arguments: object) -> Future[Any]:
        with self._admitting:
            if len(self._open) >= MAX_WAITING:
                raise QueueFull(f"{MAX_WAITING} requests are waiting for the task models. Try again shortly.")
            self._open.add(request := Future[Any]())
        request.add_done_callback(self._open.discard)
        self._threads.submit(self._run, request, partial(work, *arguments))
        return request

    def _run(self, request: Future[Any], work: Callable[[], Any]) -> None:
        before_slice.set(partial(self._turns.take, request))
        try:
            finish = partial(request.set_result, None if request.cancelled() else work())
        except BaseException as error:
            finish = partial(request.set_exception, error)
        self._turns.leave(request)
        self._open.discard(request)
        # Only now, since a future that is marked as running cannot be cancelled.
        if request.set_running_or_notify_cancel():
            finish()
