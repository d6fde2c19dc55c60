"""The HTTP routes."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, TypeVar

from fastapi import FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse

from conceptpath.client import models, requests, tasks
from conceptpath.engine.engine import Service
from conceptpath.engine.path_answers import PathAnswers
from conceptpath.engine.task_models import TaskModels
from conceptpath.service.monitoring import exposition
from conceptpath.service.query_strings import SelfParsingRoute, documented, parsed
from conceptpath.service.responses import failure, json

STORE_THREADS = 16
Result = TypeVar("Result")


def add_paths(app: FastAPI, service: Service) -> None:
    async def paths(request: Request) -> Response:
        """Retrieved and generated paths from `head` to `tail`."""
        query = parsed(requests.PathsQuery, request)
        pair = [(query.head, query.tail)]
        # Up to three hops, a search takes less time than handing it to a thread would.
        quick = query.max_hops <= 3
        answers = (
            service.begin_paths(pair, query) if quick else await run_in_threadpool(service.begin_paths, pair, query)
        )
        await _generated(answers)
        return json(answers.only())

    app.router.add_api_route(
        "/paths",
        paths,
        response_model=models.Paths,
        openapi_extra=documented(requests.PathsQuery),
        route_class_override=SelfParsingRoute,
    )

    @app.post("/paths/batch", response_model=models.Batch)
    async def paths_batch(query: requests.BatchQuery) -> Response:
        """The same for many pairs, in order. A pair that fails has an error in its own slot."""
        answers = await run_in_threadpool(service.begin_paths, [(p.head, p.tail) for p in query.pairs], query)
        await _generated(answers)
        return await run_in_threadpool(lambda: json({"results": answers.finish()}))


def add_graph(app: FastAPI, service: Service) -> None:
    threads = ThreadPoolExecutor(STORE_THREADS, "store")

    async def from_store(work: Callable[[], Result]) -> Result:
        """On threads of their own, so that a slow store cannot hold up the routes that do without it."""
        answer = asyncio.wrap_future(threads.submit(work))
        try:
            while not (await asyncio.wait([answer], timeout=0.1))[0]:
                service.live.require_store()
            return answer.result()
        finally:
            answer.cancel()

    @app.get("/concepts")
    def complete(query: Annotated[requests.CompletionQuery, Query()]) -> models.Completions:
        """The best-connected concepts that start with `prefix`."""
        return service.complete(query)

    @app.get("/concepts/{text:path}")
    async def concept(text: str, query: Annotated[requests.EdgesQuery, Query()]) -> models.Concept:
        """A concept's gloss, and a page of its edges, heaviest first."""
        return await from_store(lambda: service.describe(text, query))

    @app.post("/ground")
    def ground(query: requests.GroundQuery) -> models.Grounding:
        """The concepts in free text, with their spans."""
        return service.grounding(query)

    @app.post("/evidence", response_model=tasks.EvidenceBatch)
    async def evidence(query: tasks.EvidenceQuery) -> Response:
        """For each choice of each question, the two glosses and the triple."""
        return await from_store(lambda: json(service.gather(query.questions)))

    @app.post("/walks", response_model=models.Walks)
    async def walks(query: requests.WalksQuery) -> Response:
        """Seeded random walks."""
        return await from_store(lambda: json(service.walks(query)))


def add_tasks(app: FastAPI, task_models: TaskModels) -> None:
    @app.post("/answer")
    async def answer(query: tasks.Question) -> tasks.Answer:
        """Each choice's probability, and the evidence behind it. Needs `serve --qa-model`."""
        return await asyncio.wrap_future(task_models.answer(query))

    @app.post("/entailment")
    async def entailment(query: tasks.EntailmentQuery) -> tasks.Entailment:
        """Whether a dialogue entails a hypothesis about its speakers."""
        return await asyncio.wrap_future(task_models.entailment(query))

    @app.post("/plausibility")
    async def plausibility(query: tasks.PlausibilityQuery) -> tasks.Plausibility:
        """Whether a story is physically plausible, and if not, where it breaks."""
        return await asyncio.wrap_future(task_models.plausibility(query))


def add_operations(app: FastAPI, service: Service) -> None:
    @app.get("/health")
    async def health() -> models.Status:
        """The process is up."""
        return models.Status()

    @app.get("/ready", response_model=models.Status)
    async def ready() -> models.Status | Response:
        """A graph is loaded, and the store answered within the last second or so."""
        return failure(error) if (error := service.live.failure) else models.Status()

    @app.get("/stats")
    async def stats() -> models.Stats:
        """The graph and the generator in use."""
        return service.stats()

    @app.get("/metrics", response_model=None, responses={200: {"content": {"text/plain": {}}}})
    def metrics() -> Response:
        """For Prometheus."""
        return PlainTextResponse(exposition())


async def _generated(answers: PathAnswers) -> None:
    """Wait for the generator without holding a thread that other requests need."""
    if waiting := {future for future in answers.pending if not future.done()}:
        await asyncio.gather(*map(asyncio.wrap_future, waiting), return_exceptions=True)
