"""What a task may ask, whether the answer comes over HTTP or from the same process."""

from collections.abc import Iterable, Sequence
from typing import Protocol, Unpack

from conceptpath.client.models import Concept, Failure, Mention, Paths, Stats
from conceptpath.client.requests import PathKeywords
from conceptpath.client.tasks import Evidence, Question


class Knowledge(Protocol):
    def paths(self, head: str, tail: str, **options: Unpack[PathKeywords]) -> Paths:
        """How two concepts are connected."""

    def paths_batch(self, pairs: Iterable[tuple[str, str]], **options: Unpack[PathKeywords]) -> list[Paths | Failure]:
        """The same for any number of pairs, in order. A pair that fails has its error in its place."""

    def concept(
        self, text: str, *, offset: int = 0, limit: int = 50, relations: Sequence[str] = (), exclude: Sequence[str] = ()
    ) -> Concept:
        """A concept's gloss, and a page of its edges, heaviest first."""

    def ground(self, text: str, *, nested: bool = False) -> list[Mention]:
        """The concepts in free text."""

    def evidence(self, questions: Iterable[Question]) -> list[Evidence]:
        """For each choice of each question, the two glosses and the triple."""

    def stats(self) -> Stats:
        """What is loaded, with the fingerprints to key a cache on."""

    def close(self) -> None:
        """Let go of connections and processes."""
