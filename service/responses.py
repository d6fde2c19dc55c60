"""JSON answers, and the one shape of every error."""

from collections.abc import Mapping

from pydantic import BaseModel
from starlette.responses import Response

from conceptpath.base.errors import ConceptPathError
from conceptpath.client.models import Failure

HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


def json(body: BaseModel, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(body.__pydantic_serializer__.to_json(body), status, headers, "application/json")


def failure(error: ConceptPathError) -> Response:
    return json(Failure.of(error), error.status, HEADERS.get(error.status))
