"""`conceptpath serve`"""

import logging
import socket
from contextlib import closing
from typing import Annotated

from typer import Option

from conceptpath.base.errors import InvalidRequest, NoGraph
from conceptpath.cli.options import Device, GeneratorFile, Precision


def serve(
    host: Annotated[str, Option(help="The service has no authentication: mind who can reach it.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    generator: GeneratorFile = None,
    static: Annotated[bool, Option("--static", help="Serve without a generator.")] = False,
    device: Device = "auto",
    precision: Precision = "auto",
) -> None:
    """Answer over HTTP. A new load of the graph is picked up without a restart."""
    import uvicorn

    from conceptpath.base.settings import Settings
    from conceptpath.generator.jobs import file_in_use
    from conceptpath.service.app import create_app
    from conceptpath.service.generation import Generation, start_generation
    from conceptpath.service.service import SWITCHED_OFF, Service

    log = logging.getLogger("conceptpath")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InvalidRequest(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port.") from None

    settings = Settings()
    file = generator or file_in_use(settings.home)
    generation = SWITCHED_OFF if static else start_generation(file, device, precision)
    with listener, closing(Service(settings, generation)) as service:
        if service.live.failure and not isinstance(service.live.failure, NoGraph):
            raise service.live.failure
        # What the user chose has to work. The ready generator loads while static paths are already served.
        if not isinstance(generation, Generation):
            log.info("Static paths only. %s", generation.message)
        elif generation.is_default:
            generation.loaded.add_done_callback(
                lambda done: log.warning("Static paths only. %s", done.exception()) if done.exception() else None
            )
        else:
            generation.loaded.result()
        service.live.watch()
        shown = f"[{host}]" if ":" in host else host
        log.info("Listening on http://%s:%s", shown, listener.getsockname()[1])
        config = uvicorn.Config(
            create_app(service), log_level="warning", access_log=False, timeout_graceful_shutdown=30
        )
        uvicorn.Server(config).run([listener])
