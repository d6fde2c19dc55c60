"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import conceptpath

if TYPE_CHECKING:
    from conceptpath.client import Knowledge

Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Precision = Annotated[str, Option(help="auto (int8 on a CPU, bfloat16 on a GPU), float32, bfloat16 or int8.")]
GeneratorFile = Annotated[
    Path | None, Option("--generator", help="A generator file. [default: the one you trained, or the ready one]")
]
JudgeFile = Annotated[Path | None, Option("--judge", help="A judge's file. [default: the ready one]")]
ServiceUrl = Annotated[
    str | None,
    Option(help="Ask the service at this URL instead of opening the store.", envvar="CONCEPTPATH_SERVICE"),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def open_knowledge(url: str | None, **models: Any) -> "Knowledge":
    """The service that --service names, or else an engine in this process."""
    return conceptpath.Client(url) if url else conceptpath.open(**models)
