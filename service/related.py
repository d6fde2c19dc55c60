"""The routes for related concepts: by POST in this service's own shapes, and by GET in those of ConceptNet's API."""

from typing import Any, cast

import orjson
from fastapi import FastAPI, Request, Response

from conceptpath.base.errors import InvalidRequest
from conceptpath.base.validation import checked
from conceptpath.client.related import Related, Relatedness, RelatednessQuery, RelatedQuery, weighted
from conceptpath.engine.conceptnet import CONTEXT
from conceptpath.engine.engine import Engine
from conceptpath.graph.linked_data import ENGLISH
from conceptpath.service.conceptnet import Parameters, endpoint, number, parameters_of
from conceptpath.service.query_strings import SelfParsingRoute
from conceptpath.service.responses import json
from conceptpath.service.routes import after_models

DEFAULT_LIMIT, MAX_LIMIT = 50, 100


def add_related(app: FastAPI, engine: Engine) -> None:
    @app.post("/related", response_model=Related)
    async def related(query: RelatedQuery, request: Request) -> Response:
        """The concepts closest to one, or to a weighted list."""
        return json(await after_models(engine, query, request))

    @app.post("/relatedness", response_model=Relatedness)
    async def relatedness(query: RelatednessQuery, request: Request) -> Response:
        """How close two concepts are."""
        return json(await after_models(engine, query, request))

    async def related_terms(request: Request, given: Parameters) -> bytes:
        path = request.scope["path"]
        uri = path.removeprefix("/related").rstrip("/ ")
        if uri.startswith("/c/"):
            concepts = {f"{uri}/": 1.0}
        elif uri.startswith("/list/") and uri.count("/") >= 3:
            language, terms = uri.split("/", 3)[2:]
            try:
                concepts = weighted(f"/c/{language}/{term}" for term in terms.split(","))
            except InvalidRequest as error:
                return _error({"@id": uri}, 400, error.message)
        else:
            return _error({"@id": uri}, 404, f"Expected /related/c/en/dog or /related/list/en/dog,cat@2, not {path!r}.")
        limit, only = number(given.get("limit"), DEFAULT_LIMIT, MAX_LIMIT), _only(given.get("filter", ""))
        query = checked(RelatedQuery, concepts=concepts, limit=max(limit, 1), only=only, lenient=True)
        found = cast(Related, await after_models(engine, query, request)).related[:limit]
        listed = [{"@id": f"{ENGLISH}/{each.concept.replace(' ', '_')}", "weight": each.weight} for each in found]
        return orjson.dumps({"@id": uri, "related": listed})

    async def relatedness_of_nodes(request: Request, given: Parameters) -> bytes:
        if "node1" not in given or "node2" not in given:
            return _error({}, 400, "Give node1 and node2, as in /relatedness?node1=/c/en/tea&node2=/c/en/kettle.")
        query = checked(RelatednessQuery, node1=given["node1"], node2=given["node2"], lenient=True)
        value = cast(Relatedness, await after_models(engine, query, request)).value
        return orjson.dumps(CONTEXT | {"@id": f"/relatedness?node1={query.node1}&node2={query.node2}", "value": value})

    shared: dict[str, Any] = {
        "methods": ["GET"],
        "route_class_override": SelfParsingRoute,
        "tags": ["ConceptNet's API"],
    }
    app.router.add_api_route(
        "/related/{uri:path}",
        endpoint(related_terms),
        name="related_terms",
        description="The terms closest to `c/en/dog`, or to `list/en/dog,cat@2`.",
        openapi_extra=parameters_of(uri="string", filter="string", limit="integer"),
        **shared,
    )
    app.router.add_api_route(
        "/relatedness",
        endpoint(relatedness_of_nodes),
        name="relatedness_of_nodes",
        description="How close two terms are, such as `/c/en/tea` and `/c/en/kettle`.",
        openapi_extra=parameters_of(node1="string", node2="string"),
        **shared,
    )


def _only(uri: str) -> str | None:
    """The one concept that a filter leaves, or None if it leaves them all."""
    uri = uri.rstrip("/")
    if uri in ("", "/c", ENGLISH):
        return None
    if not uri.startswith("/c/"):
        raise InvalidRequest(f"`filter` takes {ENGLISH}, or a concept such as {ENGLISH}/dog.")
    return f"{uri}/"


def _error(fields: dict[str, str], status: int, details: str) -> bytes:
    """ConceptNet's API sends these with HTTP 200."""
    return orjson.dumps({**CONTEXT, **fields, "error": {"status": status, "details": details}})
