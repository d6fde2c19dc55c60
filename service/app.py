"""The application: its routes, behind the guards, and its pages."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.routing import BaseRoute

from conceptpath import __version__
from conceptpath.base.errors import ConceptPathError, InvalidRequest
from conceptpath.base.validation import invalid
from conceptpath.client import models, requests
from conceptpath.engine.engine import Engine
from conceptpath.service import routes
from conceptpath.service.admission import TOO_LARGE, Admission
from conceptpath.service.conceptnet import add_conceptnet
from conceptpath.service.monitoring import Monitoring
from conceptpath.service.related import add_related
from conceptpath.service.responses import failure, json
from conceptpath.service.schema import completed

EXPLORER = Path(__file__).with_name("explorer")
# After an upgrade, a browser must not mix the explorer's new files with old ones from its cache.
REVALIDATED = {"Cache-Control": "no-cache"}
OWN_FILES_ONLY = {"Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"}
HTTP_CODES = {404: "unknown_route", 405: "wrong_method"}
# Nobody receives it. It is nginx's number, for the logs and metrics.
HUNG_UP = 499
FAILURES = {status: {"model": models.Failure} for status in (400, 401, 404, 413, 422, 429, 503)}


class _ExplorerFiles(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers.update(REVALIDATED)
        return response


def create_app(engine: Engine, key: str | None, local_only: bool, origins: Sequence[str] = ()) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with engine:
            yield

    app = FastAPIOffline(
        title="ConceptPath",
        summary="How two everyday concepts are connected.",
        version=__version__,
        responses=FAILURES,
        lifespan=lifespan,
        redoc_url=None,
        static_url="/swagger",
        swagger_ui_parameters={"validatorUrl": None},
    )
    docs = list(app.router.routes)
    routes.add_paths(app, engine)
    add_conceptnet(app, engine)
    routes.add_graph(app, engine)
    add_related(app, engine)
    routes.add_tasks(app, engine)
    routes.add_operations(app, engine)
    # Routes are tried in order, so the busiest go first.
    app.router.routes[:] = sorted([*app.router.routes[len(docs) :], *docs], key=_is_quiet)
    app.mount("/explorer", _ExplorerFiles(directory=EXPLORER))
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=requests.MAX_BODY_BYTES)
    app.add_middleware(Admission, key=key, local_only=local_only)
    if origins:
        # Outside admission: a browser sends no key when it asks for leave, and has to be able to read a refusal.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=("GET", "POST"),
            allow_headers=("Authorization", "X-API-Key"),
            allow_private_network=True,
        )
    app.add_middleware(Monitoring)

    @app.get("/", include_in_schema=False)
    async def explorer() -> Response:
        return FileResponse(EXPLORER / "index.html", headers=OWN_FILES_ONLY | REVALIDATED)

    @app.exception_handler(ConceptPathError)
    async def on_error(request: Request, error: ConceptPathError) -> Response:
        return failure(error)

    @app.exception_handler(RequestValidationError)
    async def on_invalid(request: Request, error: RequestValidationError) -> Response:
        return failure(invalid(error.errors()))

    @app.exception_handler(HTTPException)
    async def on_http_error(request: Request, error: HTTPException) -> Response:
        if error.status_code == TOO_LARGE.status:
            return failure(TOO_LARGE)
        if error.status_code == 400:
            return failure(InvalidRequest("The body cannot be read. Send JSON in UTF-8, not deeply nested."))
        cause = models.Error(
            code=HTTP_CODES.get(error.status_code, "error"), message=f"{error.detail}.", suggestions=[]
        )
        return json(models.Failure(error=cause), error.status_code, error.headers)

    @app.exception_handler(ClientDisconnect)
    async def on_hang_up(request: Request, error: ClientDisconnect) -> Response:
        return Response(status_code=HUNG_UP)

    generated = app.openapi
    app.openapi = lambda: completed(generated(), bool(key))  # type: ignore[method-assign]
    return app


def _is_quiet(route: BaseRoute) -> bool:
    return getattr(route, "path", None) not in ("/paths", "/query", "/c/{uri:path}")
