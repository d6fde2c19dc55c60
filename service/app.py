"""The HTTP routes."""

import asyncio
from importlib.metadata import version
from typing import Annotated, Any

import orjson
from fastapi import FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from conceptpath.base.errors import ConceptPathError
from conceptpath.client import models, requests, tasks
from conceptpath.service.body_limit import BodyLimit
from conceptpath.service.evidence import gather_evidence
from conceptpath.service.path_answers import PathAnswers
from conceptpath.service.service import Service

FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": models.Failure} for status in (400, 404, 413, 422, 429, 503)
}


def create_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="ConceptPath",
        summary="How two everyday concepts are connected.",
        version=version("conceptpath"),
        responses=FAILURES,
        redoc_url=None,
    )
    app.add_middleware(BodyLimit, limit=requests.MAX_BODY_BYTES, refuse=_failure)

    @app.get("/paths", response_model=models.Paths)
    async def paths(query: Annotated[requests.PathsQuery, Query()]) -> Response:
        """Retrieved and generated paths from `head` to `tail`."""
        pair = [(query.head, query.tail)]
        # Up to three hops, a search takes less time than handing it to a thread would.
        quick = query.max_hops <= 3
        answers = (
            service.begin_paths(pair, query) if quick else await run_in_threadpool(service.begin_paths, pair, query)
        )
        await _generated(answers)
        return _json(answers.only())

    @app.post("/paths/batch", response_model=models.Batch)
    async def paths_batch(query: requests.BatchQuery) -> Response:
        """The same for many pairs, in order. A pair that fails has an error in its own slot."""
        answers = await run_in_threadpool(service.begin_paths, [(p.head, p.tail) for p in query.pairs], query)
        await _generated(answers)
        return await run_in_threadpool(lambda: _json({"results": answers.finish()}))

    @app.get("/concepts")
    def complete(query: Annotated[requests.CompletionQuery, Query()]) -> models.Completions:
        """The best-connected concepts that start with `prefix`."""
        return service.complete(query)

    @app.get("/concepts/{text:path}")
    def concept(text: str, query: Annotated[requests.EdgesQuery, Query()]) -> models.Concept:
        """A concept's gloss, and a page of its edges, heaviest first."""
        return service.describe(text, query)

    @app.post("/ground")
    def ground(query: requests.GroundQuery) -> models.Grounding:
        """The concepts in free text, with their spans."""
        return service.grounding(query)

    @app.post("/evidence", response_model=tasks.EvidenceBatch)
    def evidence(query: tasks.EvidenceQuery) -> Response:
        """For each choice of each question, the two glosses and the triple."""
        return _json(gather_evidence(service.live.current(), query.questions))

    @app.post("/walks")
    def walks(query: requests.WalksQuery) -> models.Walks:
        """Seeded random walks."""
        return service.walks(query)

    @app.get("/health")
    async def health() -> models.Status:
        """The process is up."""
        return models.Status()

    @app.get("/ready", response_model=models.Status)
    async def ready() -> models.Status | Response:
        """A graph is loaded, and the store answered within the last second or so."""
        return _failure(failure) if (failure := service.live.failure) else models.Status()

    @app.get("/stats")
    async def stats() -> models.Stats:
        """The graph and the generator in use."""
        return service.stats()

    @app.get("/", include_in_schema=False)
    async def index() -> Response:
        return RedirectResponse("docs")

    @app.exception_handler(ConceptPathError)
    async def on_error(request: Request, error: ConceptPathError) -> Response:
        return _failure(error)

    @app.exception_handler(RequestValidationError)
    async def on_invalid(request: Request, error: RequestValidationError) -> Response:
        return _failure(requests.invalid(error.errors()))

    @app.exception_handler(HTTPException)
    async def on_http_error(request: Request, error: HTTPException) -> Response:
        body = models.Failure.of(ConceptPathError(f"{error.detail}.")).model_dump()
        return _json(body, error.status_code, error.headers)

    return app


async def _generated(answers: PathAnswers) -> None:
    """Wait for the generator without holding a thread that other requests need."""
    if waiting := {future for future in answers.pending if not future.done()}:
        await asyncio.gather(*map(asyncio.wrap_future, waiting), return_exceptions=True)


def _json(body: Any, status: int = 200, headers: Any = None) -> Response:
    return Response(orjson.dumps(body), status, headers, "application/json")


def _failure(error: ConceptPathError) -> Response:
    return _json(
        models.Failure.of(error).model_dump(), error.status, {"Retry-After": "1"} if error.status == 429 else None
    )
