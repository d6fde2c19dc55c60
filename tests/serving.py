import socket
import threading
from contextlib import contextmanager

import uvicorn

from conceptpath.service.app import create_app


@contextmanager
def url_of(engine):
    """A real server on loopback, in this process, so that the engine's models load once. The engine stays open."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(engine, None, True), log_config=None, lifespan="off"))
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
