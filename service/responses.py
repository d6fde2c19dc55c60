"""JSON answers, and the one shape of every error."""

from collections.abc import Mapping
from typing import Any

import orjson
from starlette.responses import Response

from conceptpath.base.errors import ConceptPathError
from conceptpath.client.models import Failure

HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


def json(body: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(orjson.dumps(body), status, headers, "application/json")


def failure(error: ConceptPathError) -> Response:
    return json(Failure.of(error).model_dump(), error.status, HEADERS.get(error.status))
