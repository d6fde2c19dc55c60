"""The HTTP routes. Each passes its query to the engine, on a thread that suits how long that may take."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from conceptpath.base.validation import checked
from conceptpath.client import models, requests, tasks
from conceptpath.client.facts import FactsQuery
from conceptpath.client.subgraphs import SubgraphsQuery
from conceptpath.client.tails import TailsQuery
from conceptpath.engine.engine import Engine
from conceptpath.service.monitoring import exposition
from conceptpath.service.query_strings import SelfParsingRoute, documented, parsed
from conceptpath.service.responses import json
from conceptpath.service.waiting import Budget, done, on_thread

STORE_THREADS = 16
# Requests for more walks or questions than this take turns, and leave the other threads to small ones.
FEW = 100
LARGE_BODY = 10_000
# Two of the largest batches, and room beside them.
PATHS_IN_FLIGHT = 5 * requests.MAX_PATHS // 2


def _route(app: FastAPI, query: type[requests.Query[Any]], **options: Any) -> Callable[[Callable[..., Any]], None]:
    method, path = query.route.replace("{text}", "{text:path}").split()
    return lambda endpoint: app.router.add_api_route(
        path, endpoint, methods=[method], response_model=query.reply, **options
    )


def add_paths(app: FastAPI, engine: Engine) -> None:
    budget, app.state.large_turns = Budget(PATHS_IN_FLIGHT), Budget(1)

    @_route(
        app, requests.PathsQuery, openapi_extra=documented(requests.PathsQuery), route_class_override=SelfParsingRoute
    )
    async def paths(request: Request) -> Response:
        """Retrieved and generated paths from `head` to `tail`."""
        query = parsed(requests.PathsQuery, request)
        pair = [(query.head, query.tail)]
        # Up to three hops, a search takes less time than handing it to a thread would.
        quick = query.max_hops <= 3
        answers = engine.begin_paths(pair, query) if quick else await run_in_threadpool(engine.begin_paths, pair, query)
        await done(request, answers.pending.values())
        return json(answers.only())

    @_route(app, requests.BatchQuery)
    async def paths_batch(query: requests.BatchQuery, request: Request) -> Response:
        """The same for many pairs, in order. A pair that fails has an error in its own slot."""
        pairs = [(pair.head, pair.tail) for pair in query.pairs]
        async with budget.spending(request, len(pairs) * query.most_paths):
            answers = await run_in_threadpool(engine.begin_paths, pairs, query)
            await done(request, answers.pending.values())
            return await run_in_threadpool(lambda: json(answers.batch()))

    @_route(app, requests.CheckQuery)
    async def check(query: requests.CheckQuery, request: Request) -> Response:
        """How likely each path is to be sound, and each of its hops to be true."""
        return json(await after_models(engine, query, request))

    @_route(app, FactsQuery)
    async def facts(query: FactsQuery, request: Request) -> Response:
        """True facts that bear on a text, the most relevant first."""
        return json(await after_models(engine, query, request))

    @_route(app, TailsQuery)
    async def tails(query: Annotated[TailsQuery, Query()], request: Request) -> Response:
        """What `head` has `relation` to, on record or predicted, best first."""
        return json(await after_models(engine, query, request))

    @_route(app, SubgraphsQuery)
    async def subgraphs(query: SubgraphsQuery, request: Request) -> Response:
        """For each choice of each question, the concepts around it and the edges among them."""
        return await run_in_threadpool(json, await after_models(engine, query, request))


def add_graph(app: FastAPI, engine: Engine) -> None:
    quick, slow = ThreadPoolExecutor(STORE_THREADS, "store"), ThreadPoolExecutor(1, "store, slow")

    async def from_store(query: requests.Query[Any], request: Request, items: int = 1) -> Response:
        """On threads of their own, so that a slow store cannot hold up the routes that do without it."""
        threads = quick if items <= FEW else slow
        return await on_thread(request, threads, lambda: json(engine.respond(query)), engine.live.require_store)

    @_route(app, requests.CompletionQuery)
    def complete(query: Annotated[requests.CompletionQuery, Query()]) -> Response:
        """The best-connected concepts that start with `prefix`."""
        return json(engine.respond(query))

    @_route(app, requests.ConceptQuery)
    async def concept(text: str, page: Annotated[requests.EdgePage, Query()], request: Request) -> Response:
        """A concept's gloss, and a page of the edges of all its forms, heaviest first."""
        return await from_store(checked(requests.ConceptQuery, text=text, **dict(page)), request)

    @_route(app, requests.GroundQuery)
    async def ground(query: requests.GroundQuery, request: Request) -> Response:
        """The concepts in free text, with their spans."""
        return await _in_turn(request, lambda: json(engine.respond(query)))

    @_route(app, tasks.EvidenceQuery)
    async def evidence(query: tasks.EvidenceQuery, request: Request) -> Response:
        """For each choice of each question, the two glosses and the triple."""
        return await from_store(query, request, sum(len(question.choices) for question in query.questions))

    @_route(app, requests.WalksQuery)
    async def walks(query: requests.WalksQuery, request: Request) -> Response:
        """Seeded random walks."""
        return await from_store(query, request, query.count)


def add_tasks(app: FastAPI, engine: Engine) -> None:
    async def from_model(query: Any, request: Request) -> Response:
        answer = await _in_turn(request, lambda: engine.begin_task(query))
        await done(request, [answer])
        return json(answer.result())

    @_route(app, tasks.AnswerQuery)
    async def answer(query: tasks.AnswerQuery, request: Request) -> Response:
        """Each choice's probability, and the evidence behind it."""
        return await from_model(query, request)

    @_route(app, tasks.EntailmentQuery)
    async def entailment(query: tasks.EntailmentQuery, request: Request) -> Response:
        """Whether a dialogue entails a hypothesis about its speakers."""
        return await from_model(query, request)

    @_route(app, tasks.PlausibilityQuery)
    async def plausibility(query: tasks.PlausibilityQuery, request: Request) -> Response:
        """Whether a story is physically plausible, and if not, where it breaks."""
        return await from_model(query, request)


def add_operations(app: FastAPI, engine: Engine) -> None:
    @app.get("/health")
    async def health() -> models.Status:
        """The process is up."""
        return models.Status()

    @_route(app, requests.ReadyQuery)
    async def ready() -> Response:
        """A graph is loaded, and the store answered within the last second or so."""
        return json(engine.respond(requests.ReadyQuery()))

    @_route(app, requests.StatsQuery)
    async def stats() -> Response:
        """The graph and the models in use."""
        return json(engine.stats())

    @app.get("/metrics", response_model=None, responses={200: {"content": {"text/plain": {}}}})
    def metrics() -> Response:
        """For Prometheus."""
        return PlainTextResponse(exposition())


async def after_models(engine: Engine, query: requests.Query[Any], request: Request) -> BaseModel:
    begun = await _in_turn(request, lambda: engine.begin(query))
    await done(request, begun.pending)
    return await _in_turn(request, begun.finish)


async def _in_turn[Result](request: Request, work: Callable[[], Result]) -> Result:
    """Work on a thread cannot be stopped. So large requests take turns, and one that hangs up first never starts."""
    is_large = int(request.headers.get("content-length", 0)) > LARGE_BODY
    async with request.app.state.large_turns.spending(request, is_large):
        return await run_in_threadpool(work)
