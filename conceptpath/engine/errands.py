"""Work that needs the networks and is not about a path, and the wait for any work that needs them."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Protocol

from pydantic import BaseModel

if TYPE_CHECKING:
    from conceptpath.engine.pipeline import Pipeline


class Errand(Protocol):
    """Hashable, since the queue remembers its result. Errands of different kinds must not compare equal."""

    @property
    def size(self) -> int:
        """The work that it takes, in generated paths."""

    def run(self, pipeline: "Pipeline") -> Any: ...


class VectorErrand:
    """The base of an errand that needs only concept vectors, and so does not wait for the large networks to load."""


class Begun(Protocol):
    """Call `finish` once `pending` are done, or let it wait."""

    @property
    def pending(self) -> Sequence[Future[Any]]: ...

    def finish(self) -> BaseModel: ...
