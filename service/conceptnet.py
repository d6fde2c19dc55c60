"""The routes of ConceptNet's public API. Like it, they take a bad number for the default, and ignore other names."""

from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import parse_qsl

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool

from conceptpath.base.errors import ConceptPathError, InvalidRequest
from conceptpath.client.edges import MAX_EDGES, MAX_OFFSET, Edges, EdgesQuery
from conceptpath.client.models import Failure
from conceptpath.engine import conceptnet
from conceptpath.engine.engine import Engine
from conceptpath.service.query_strings import SelfParsingRoute, documented

Parameters = dict[str, str]
Answering = Callable[[Request, Parameters], Awaitable[bytes]]

LOOKUPS = {
    "c": "The edges of a concept, such as `en/dog`, heaviest first.",
    "r": "The edges of a relation, such as `UsedFor`.",
    "a": "One assertion.",
    "d": "The edges of a dataset, such as `wordnet`.",
    "s": "The edges of a source, such as `resource/verbosity`.",
}


def add_conceptnet(app: FastAPI, engine: Engine) -> None:
    async def from_catalogue(quick: bool, work: Callable[..., bytes], *arguments: Any) -> bytes:
        """Most pages take less time than handing them to a thread would."""
        if (graph := engine.live.current()).open_catalogue and quick:
            return work(graph, *arguments)
        return await run_in_threadpool(engine.live.look_up, work, *arguments)

    async def look_up(request: Request, given: Parameters) -> bytes:
        path = request.scope["path"]
        uri, (offset, limit) = f"{path[:3]}{path[3:].strip('/')}", _paging(given, 20)
        if given.get("grouped", "").lower() == "true":
            return await from_catalogue(False, conceptnet.group, uri, limit)
        return await from_catalogue(uri[1] not in "ds", conceptnet.look_up, uri, offset, limit)

    async def search(request: Request, given: Parameters) -> bytes:
        criteria = {name: uri for name, uri in given.items() if name in conceptnet.CRITERIA}
        quick = "source" not in criteria and "dataset" not in criteria
        return await from_catalogue(quick, conceptnet.search, criteria, *_paging(given, 50))

    async def standardize(request: Request, given: Parameters) -> bytes:
        text = given.get("text") or given.get("term")
        return await run_in_threadpool(conceptnet.standardize, given.get("language"), text)

    def add(path: str, answering: Answering, **options: Any) -> None:
        options |= {"route_class_override": SelfParsingRoute, "tags": ["ConceptNet's API"]}
        app.router.add_api_route(path, endpoint(answering), methods=["GET"], **options)

    about = "The edges that meet every criterion, heaviest first."
    add("/query", search, name="query", description=about, response_model=Edges, openapi_extra=documented(EdgesQuery))
    for kind, about in LOOKUPS.items():
        parameters = parameters_of(uri="string", offset="integer", limit="integer", grouped="boolean")
        add(f"/{kind}/{{uri:path}}", look_up, name=f"look_up_{kind}", description=about, openapi_extra=parameters)
    parameters = parameters_of(language="string", text="string")
    add("/uri", standardize, name="uri", description="The URI of a text.", openapi_extra=parameters)
    for alias, answering in {"/search": search, "/normalize": standardize, "/standardize": standardize}.items():
        add(alias, answering, include_in_schema=False)


def endpoint(answering: Answering) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        given: Parameters = {}
        for name, value in parse_qsl(request.scope["query_string"].decode(errors="replace"), keep_blank_values=True):
            given.setdefault(name, value)
        try:
            return Response(await answering(request, given), media_type="application/json")
        except ConceptPathError as error:
            return _refusal(error)

    return respond


def _refusal(error: ConceptPathError) -> Response:
    """With ConceptNet's fields beside this service's own. It has no `edges`, so that no script takes it for none."""
    status = 400 if isinstance(error, InvalidRequest) else error.status
    fields = {"status": status, "details": error.message} | Failure.of(error).error.model_dump()
    return Response(orjson.dumps(conceptnet.CONTEXT | {"error": fields}), status, media_type="application/json")


def _paging(given: Parameters, limit: int) -> tuple[int, int]:
    return number(given.get("offset"), 0, MAX_OFFSET), number(given.get("limit"), limit, MAX_EDGES)


def number(text: str | None, default: int, most: int) -> int:
    try:
        return max(0, min(int(text or default), most))
    except ValueError:
        return default


def parameters_of(**types: str) -> dict[str, Any]:
    places = {"uri": {"in": "path", "required": True}}
    return {
        "parameters": [
            {"name": name, "schema": {"type": kind}, **places.get(name, {"in": "query"})}
            for name, kind in types.items()
        ]
    }
