"""Running the service: its socket, its worker processes, and how it stops."""

import logging
import os
import signal
import socket
import sys
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from conceptpath.base.errors import InvalidRequest, NoGraph
from conceptpath.base.settings import Settings
from conceptpath.client.requests import checked_key
from conceptpath.engine.engine import SWITCHED_OFF, Service
from conceptpath.engine.generation import Generation, start_generation
from conceptpath.engine.task_models import ModelFolders, TaskModels
from conceptpath.service.app import create_app
from conceptpath.service.monitoring import SHARED_FOLDER, start_logging

DRAIN_SECONDS = 30
log = logging.getLogger("conceptpath")


@dataclass(frozen=True)
class Plan:
    """What each worker serves."""

    static: bool
    generator: Path | None
    device: str
    precision: str
    models: ModelFolders
    no_auth: bool
    json_logs: bool


def run(plan: Plan, host: str, port: int, workers: int) -> None:
    start_logging(plan.json_logs)
    # Uvicorn drains, then passes the signal on to this.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _listen(host, port, bool(_key()) or plan.no_auth) as listener, TemporaryDirectory() as shared:
        service, models = _open(plan)
        config = partial(uvicorn.Config, log_config=None, access_log=False, timeout_graceful_shutdown=DRAIN_SECONDS)
        log.info("Listening on http://%s:%s", f"[{host}]" if ":" in host else host, listener.getsockname()[1])
        if workers == 1:
            uvicorn.Server(config(_app(plan, service, models))).run([listener])
            return
        # Opened only so that a bad store or model stops the command, instead of each worker over and over.
        models.close()
        service.close()
        del service, models
        os.environ[SHARED_FOLDER] = shared
        Multiprocess(config(partial(_worker_app, plan), factory=True, workers=workers), sockets=[listener]).run()


def _listen(host: str, port: int, may_be_public: bool) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, socket.AF_INET6 if ":" in host else socket.AF_INET)[0]
        if not may_be_public and not ip_address(address[0]).is_loopback:
            raise InvalidRequest(
                f"On {host}, other machines could read the graph. Set CONCEPTPATH_API_KEY, or allow it with --no-auth."
            )
        return socket.create_server(address, family=family)
    except OSError as error:
        raise InvalidRequest(f"Cannot listen on {host}:{port}: {error.strerror}. Check --host and --port.") from None


def _open(plan: Plan) -> tuple[Service, TaskModels]:
    settings = Settings()
    generation = (
        SWITCHED_OFF if plan.static else start_generation(settings.home, plan.generator, plan.device, plan.precision)
    )
    service = Service(settings, generation)
    try:
        if service.live.failure and not isinstance(service.live.failure, NoGraph):
            raise service.live.failure
        # What the user chose has to work. The ready generator loads while static paths are already served.
        if not isinstance(generation, Generation):
            log.info("Static paths only. %s", generation.message)
        elif not generation.is_default:
            generation.loaded.result()
        return service, TaskModels(service, plan.models, plan.device)
    except BaseException:
        with closing(service):
            raise


def _app(plan: Plan, service: Service, models: TaskModels) -> FastAPI:
    if isinstance(service.generation, Generation):
        service.generation.loaded.add_done_callback(
            lambda done: log.warning("Static paths only. %s", done.exception()) if done.exception() else None
        )
    service.live.watch()
    return create_app(service, models, _key(), local_only=not plan.no_auth)


def _key() -> str | None:
    return checked_key(key.get_secret_value()) if (key := Settings().api_key) else None


def _worker_app(plan: Plan) -> FastAPI:
    start_logging(plan.json_logs)
    return _app(plan, *_open(plan))
