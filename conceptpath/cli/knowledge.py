"""Where a command gets its knowledge: from a service, or from the store in this process."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conceptpath.client import Knowledge


def open_knowledge(url: str | None, generator: Path | None = None, device: str = "auto") -> "Knowledge":
    if url:
        from conceptpath.client import Client

        return Client(url)

    from conceptpath.base.settings import Settings
    from conceptpath.engine.engine import Service
    from conceptpath.engine.generation import start_generation

    settings = Settings()
    return Service(settings, start_generation(settings.home, generator, device, on_demand=True))
