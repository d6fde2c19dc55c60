"""Commonsense paths between concepts: `open` answers in this process, and `Client` asks a service."""

from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING

from conceptpath import base as base  # Turns libraries' telemetry off, before any of them is imported.

if TYPE_CHECKING:
    from conceptpath.client import *  # noqa: F403
    from conceptpath.engine.engine import Engine as Engine

    __version__: str

type _Place = str | PathLike[str] | None


def open(
    home: _Place = None,
    *,
    static: bool = False,
    generator: _Place = None,
    judge: _Place = None,
    qa_model: _Place = None,
    dialogue_model: _Place = None,
    story_model: _Place = None,
    device: str = "auto",
    precision: str = "auto",
) -> "Engine":
    """An engine on the stored graph, with every method of `Client`. It follows new loads.

    `home` defaults to CONCEPTPATH_HOME. The other options are those of `conceptpath serve`. Models load when
    they are first needed.
    """
    from pathlib import Path

    from conceptpath.base.settings import Settings
    from conceptpath.engine.engine import Engine
    from conceptpath.engine.setup import ModelFolders, Setup

    places = generator, judge, qa_model, dialogue_model, story_model
    generator_file, judge_file, *folders = (Path(place) if place else None for place in places)
    settings = Settings(home=Path(home)) if home else Settings()
    return Engine(settings, Setup(static, generator_file, judge_file, device, precision, ModelFolders(*folders)))


if not TYPE_CHECKING:
    # On first use, so that a command that needs none of these does not wait for their imports.
    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name == "Engine":
            return import_module("conceptpath.engine.engine").Engine
        if name == "__all__":
            return [*import_module("conceptpath.client").__all__, "Engine"]
        if name[:1].isupper() and name in (client := import_module("conceptpath.client")).__all__:
            return getattr(client, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "open", "__version__"]
