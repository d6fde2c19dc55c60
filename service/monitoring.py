"""Prometheus metrics and logs. Neither holds anything that a user asked about."""

import logging
import os
import time
from datetime import UTC, datetime
from functools import cache

import orjson
from prometheus_client import REGISTRY, CollectorRegistry, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
SECONDS = Histogram(
    "conceptpath_request_seconds",
    "How long requests took.",
    ["route", "status"],
    buckets=(0.001, 0.005, 0.025, 0.1, 0.5, 2, 10, 60),
)

log = logging.getLogger("conceptpath")
_series = cache(SECONDS.labels)


class Monitoring:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status = time.perf_counter(), 500

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting)
        finally:
            # The route's pattern, so that users' text makes no series.
            route, seconds = getattr(scope.get("route"), "path", "other"), time.perf_counter() - began
            _series(route, status).observe(seconds)
            if log.isEnabledFor(logging.DEBUG):
                log.debug("request", extra={"fields": {"route": route, "status": status, "seconds": round(seconds, 5)}})


def exposition() -> bytes:
    """Of all workers together."""
    if SHARED_FOLDER not in os.environ:
        return generate_latest(REGISTRY)
    MultiProcessCollector(registry := CollectorRegistry())
    return generate_latest(registry)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "process": record.process,
            "message": super().format(record),
        }
        return orjson.dumps(fields | getattr(record, "fields", {})).decode()


def start_logging(as_json: bool) -> None:
    """As JSON, there is also a line for each request."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines() if as_json else None)
    for name, level in (("conceptpath", logging.DEBUG if as_json else logging.INFO), ("uvicorn", logging.WARNING)):
        logging.getLogger(name).handlers = [handler]
        logging.getLogger(name).setLevel(level)
