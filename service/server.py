"""Running the service: its socket, its worker processes, and how it stops."""

import gc
import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from ipaddress import ip_address
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from conceptpath.base.errors import InvalidRequest, NoGraph
from conceptpath.base.memory import release_memory, share_heaps
from conceptpath.base.settings import Settings
from conceptpath.client.requests import checked_key
from conceptpath.engine.engine import Engine
from conceptpath.engine.model_queue import ModelQueue
from conceptpath.engine.setup import Setup
from conceptpath.engine.task_models import TaskRequest
from conceptpath.service.app import create_app
from conceptpath.service.monitoring import SHARED_FOLDER, start_logging

DRAIN_SECONDS = 30
TIDY_SECONDS = 30
# A worker that is silent for so long is replaced. Uvicorn's 5 s would kill one that is only starting on a busy machine.
HUNG_SECONDS = 60
# A thread that gave up the interpreter waits this long to get it back from a busy one. At Python's 5 ms, a small
# request that does so many times, as a model's does, took thirty times as long beside a large one.
SWITCH_SECONDS = 0.0002
log = logging.getLogger("conceptpath")


@dataclass(frozen=True)
class Plan:
    """What each worker serves."""

    setup: Setup
    no_auth: bool
    json_logs: bool
    origins: Sequence[str] = ()


def run(plan: Plan, host: str, port: int, workers: int) -> None:
    start_logging(plan.json_logs)
    # Uvicorn drains, then passes the signal on to this.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _listen(host, port, bool(_key()) or plan.no_auth) as listener, TemporaryDirectory() as shared:
        engine = _open(plan)
        config = partial(uvicorn.Config, log_config=None, access_log=False, timeout_graceful_shutdown=DRAIN_SECONDS)
        log.info("Listening on http://%s:%s", f"[{host}]" if ":" in host else host, listener.getsockname()[1])
        if workers == 1:
            with engine:
                uvicorn.Server(config(_app(plan, engine))).run([listener])
            return
        # Opened only so that a bad store or model stops the command, instead of each worker over and over.
        engine.close()
        del engine
        os.environ[SHARED_FOLDER] = shared
        each = config(
            partial(_worker_app, plan), factory=True, workers=workers, timeout_worker_healthcheck=HUNG_SECONDS
        )
        Multiprocess(each, sockets=[listener]).run()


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


def _open(plan: Plan) -> Engine:
    share_heaps()
    engine = Engine(Settings(), plan.setup)
    try:
        if engine.live.failure and not isinstance(engine.live.failure, NoGraph):
            raise engine.live.failure
        # What the user chose has to work. The ready models load while static paths are already served.
        if not isinstance(engine.queue, ModelQueue):
            log.info("Static paths only. %s", engine.queue.message)
        elif not engine.queue.is_default:
            engine.queue.loaded.result()
        for task, model in plan.setup.tasks._asdict().items():
            if model:
                engine.task_models.submit(TaskRequest(task)).result()
        return engine
    except BaseException:
        with engine:
            raise


def _app(plan: Plan, engine: Engine) -> FastAPI:
    sys.setswitchinterval(SWITCH_SECONDS)
    threading.Thread(target=_tidy, args=(engine,), name="tidying", daemon=True).start()
    if isinstance(engine.queue, ModelQueue):
        engine.queue.loaded.add_done_callback(
            lambda done: log.warning("Static paths only. %s", done.exception()) if done.exception() else None
        )
    return create_app(engine, _key(), not plan.no_auth, plan.origins)


def _tidy(engine: Engine) -> None:
    record = engine.live.record
    while True:
        time.sleep(TIDY_SECONDS)
        # A graph's parts refer to one another, and the collector seldom looks at objects that old.
        if record is not (record := engine.live.record):
            gc.collect()
        release_memory()


def _key() -> str | None:
    return checked_key(key.get_secret_value()) if (key := Settings().api_key) else None


def _worker_app(plan: Plan) -> FastAPI:
    start_logging(plan.json_logs)
    return _app(plan, _open(plan))
