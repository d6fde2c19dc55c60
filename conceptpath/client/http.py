"""The HTTP client."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self, Unpack
from urllib.parse import quote

import httpx
from pydantic import ValidationError

from conceptpath.base.errors import InvalidRequest, ServiceUnreachable, StoreUnavailable, first_line
from conceptpath.client import models, tasks
from conceptpath.client.knowledge import Knowledge
from conceptpath.client.requests import MAX_BODY_BYTES, MAX_PAIRS, Model, PathKeywords, checked_key


def _in_parts(items: Iterable[dict[str, Any]], most: int) -> Iterator[list[dict[str, Any]]]:
    """Lists that are within the limits on items and bytes, with room for options."""
    part: list[dict[str, Any]] = []
    used = 0
    for item in items:
        used += (size := len(json.dumps(item)))
        if part and (len(part) == most or used > MAX_BODY_BYTES // 2):
            yield part
            part, used = [], size
        part.append(item)
    if part:
        yield part


class Client(Knowledge):
    """A ConceptPath service. Failures are raised as subclasses of `ConceptPathError`."""

    def __init__(self, url: str = "http://127.0.0.1:8000", *, api_key: str | None = None, timeout: float = 300) -> None:
        """The key defaults to CONCEPTPATH_API_KEY."""
        key = os.environ.get("CONCEPTPATH_API_KEY", "") if api_key is None else api_key
        headers = {b"Authorization": f"Bearer {checked_key(key)}".encode()} if key else {}
        try:
            self._http = httpx.Client(base_url=url, headers=headers, timeout=httpx.Timeout(timeout, connect=5))
        except httpx.InvalidURL as error:
            raise InvalidRequest(f"The service's URL is malformed: {first_line(error)}.") from None
        if self._http.base_url.scheme not in ("http", "https"):
            raise InvalidRequest("The service's URL has to start with http:// or https://.")

    def paths(self, head: str, tail: str, **options: Unpack[PathKeywords]) -> models.Paths:
        return self._call(models.Paths, "GET", "/paths", params={"head": head, "tail": tail, **options})

    def paths_batch(
        self, pairs: Iterable[tuple[str, str]], **options: Unpack[PathKeywords]
    ) -> list[models.Paths | models.Failure]:
        results = []
        for some in _in_parts(({"head": head, "tail": tail} for head, tail in pairs), MAX_PAIRS):
            results += self._call(models.Batch, "POST", "/paths/batch", json={"pairs": some, **options}).results
        return results

    def concept(
        self, text: str, *, offset: int = 0, limit: int = 50, relations: Sequence[str] = (), exclude: Sequence[str] = ()
    ) -> models.Concept:
        # Dots too, or `..` would be resolved as part of the URL.
        segment = quote(text, safe="").replace(".", "%2E")
        query = {"offset": offset, "limit": limit, "relations": relations, "exclude": exclude}
        return self._call(models.Concept, "GET", f"/concepts/{segment}", params=query)

    def complete(self, prefix: str, *, limit: int = 10) -> list[str]:
        """The best-connected concepts that start with `prefix`."""
        return self._call(models.Completions, "GET", "/concepts", params={"prefix": prefix, "limit": limit}).concepts

    def ground(self, text: str, *, nested: bool = False) -> list[models.Mention]:
        return self._call(models.Grounding, "POST", "/ground", json={"text": text, "nested": nested}).concepts

    def evidence(self, questions: Iterable[tasks.Question]) -> list[tasks.Evidence]:
        results = []
        for some in _in_parts((question.model_dump() for question in questions), tasks.MAX_QUESTIONS):
            results += self._call(tasks.EvidenceBatch, "POST", "/evidence", json={"questions": some}).results
        return results

    def answer(self, question: str, choices: Sequence[str], *, question_concept: str | None = None) -> tasks.Answer:
        """Each choice's probability and evidence, from the model that the service was given."""
        body = {"question": question, "choices": choices, "question_concept": question_concept}
        return self._call(tasks.Answer, "POST", "/answer", json=body)

    def entailment(self, dialogue: str | Sequence[tasks.Turn], hypothesis: str) -> tasks.Entailment:
        """Whether a dialogue, as turns or as `Name: text` lines, entails the hypothesis."""
        turns = dialogue if isinstance(dialogue, str) else [turn.model_dump() for turn in dialogue]
        return self._call(tasks.Entailment, "POST", "/entailment", json={"dialogue": turns, "hypothesis": hypothesis})

    def plausibility(self, story: str | Sequence[str]) -> tasks.Plausibility:
        """Whether a story, as sentences or as plain text, is plausible, and if not where it breaks."""
        return self._call(tasks.Plausibility, "POST", "/plausibility", json={"story": story})

    def walks(
        self,
        count: int = 10,
        *,
        seed: int = 0,
        shares: Sequence[float] | None = None,
        holdout: bool = False,
        starts: Sequence[str] | None = None,
    ) -> list[models.Walk]:
        """Seeded random walks, from anywhere or from `starts`."""
        body = {"count": count, "seed": seed, "holdout": holdout, "starts": starts}
        return self._call(models.Walks, "POST", "/walks", json=body | ({"shares": shares} if shares else {})).walks

    def stats(self) -> models.Stats:
        return self._call(models.Stats, "GET", "/stats")

    def ready(self) -> bool:
        """Whether the service is up, with a graph to answer from."""
        try:
            self._call(models.Status, "GET", "/ready")
        except (ServiceUnreachable, StoreUnavailable):
            return False
        return True

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _call(self, model: type[Model], method: str, route: str, **request: Any) -> Model:
        url = self._http.base_url.copy_with(userinfo=b"")
        try:
            response = self._http.request(method, route, **request)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ServiceUnreachable(f"{url} did not answer ({first_line(error)}). Is the service running?") from error
        try:
            if response.is_success:
                return model.model_validate_json(response.content)
            failure = models.Failure.model_validate_json(response.content)
        except ValidationError:
            raise ServiceUnreachable(f"{url} answered {response.status_code}, but not as ConceptPath does.") from None
        raise failure.exception()
