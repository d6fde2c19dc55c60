"""Where the networks run: in the caller's process, or in one that cannot hold up a service's other requests."""

from collections.abc import Callable
from functools import cached_property
from multiprocessing.connection import Connection
from typing import Any, Concatenate, Protocol

from conceptpath.base.errors import ConceptPathError, GeneratorUnavailable, error_for, first_line
from conceptpath.engine.children import Child
from conceptpath.engine.path_models import ModelChoice, PathModels


class Worker(Protocol):
    def call[**Arguments, Result](
        self, method: Callable[Concatenate[PathModels, Arguments], Result], *args: Arguments.args, **_: Arguments.kwargs
    ) -> Result:
        """A method of `PathModels`. The first call loads them."""

    def is_alive(self) -> bool: ...

    def close(self) -> None: ...


class LocalWorker:
    def __init__(self, choice: ModelChoice) -> None:
        self._choice = choice

    @cached_property
    def _models(self) -> PathModels:
        return PathModels(self._choice)

    def call(self, method: Callable[..., Any], *args: Any, **_: Any) -> Any:
        return method(self._models, *args)

    def is_alive(self) -> bool:
        return True

    def close(self) -> None:
        """The models go with the last reference to this."""


class ProcessWorker(Child):
    def __init__(self, choice: ModelChoice) -> None:
        super().__init__(_serve, choice)

    def call(self, method: Callable[..., Any], *args: Any, **_: Any) -> Any:
        try:
            self.pipe.send((method, args))
            result, failure = self.pipe.recv()
        except (EOFError, OSError):
            self.close()
            raise GeneratorUnavailable("The models' process ended before it answered. Try again.") from None
        if failure:
            raise error_for(*failure)
        return result


def explained(error: Exception) -> ConceptPathError:
    if isinstance(error, ConceptPathError):
        return error
    return GeneratorUnavailable(f"The generator failed: {first_line(error)}.")


def _serve(pipe: Connection, choice: ModelChoice) -> None:
    worker = LocalWorker(choice)
    while True:
        try:
            method, args = pipe.recv()
        except EOFError:
            return
        try:
            pipe.send((worker.call(method, *args), None))
        except Exception as error:
            failure = explained(error)
            pipe.send((None, (failure.code, failure.message)))
