"""`conceptpath serve`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from conceptpath.cli.options import Device, GeneratorFile, JudgeFile, Precision

Tuned = Annotated[Path | None, Option(help="From the task's `train` or `train-adapter`. [default: the ready model]")]


def serve(
    host: Annotated[str, Option(help="Any but loopback needs CONCEPTPATH_API_KEY or --no-auth.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    no_auth: Annotated[bool, Option("--no-auth", help="With no key set, answer anyone who can connect.")] = False,
    allow_origin: Annotated[
        list[str] | None,
        Option(help="A site whose pages may call the service, or * for all.", envvar="CONCEPTPATH_ALLOW_ORIGINS"),
    ] = None,
    workers: Annotated[int, Option(min=1, max=256, help="Processes. Each loads its own models.")] = 1,
    generator: GeneratorFile = None,
    judge: JudgeFile = None,
    static: Annotated[
        bool, Option("--static", help="Load no generator or judge, and no task model that is not named.")
    ] = False,
    qa_model: Tuned = None,
    dialogue_model: Tuned = None,
    story_model: Tuned = None,
    device: Device = "auto",
    precision: Precision = "auto",
    json_logs: Annotated[bool, Option("--json-logs", help="Log JSON lines, with one for each request.")] = False,
) -> None:
    """Answer over HTTP. A new load of the graph is picked up without a restart."""
    from conceptpath.engine.setup import ModelFolders, Setup
    from conceptpath.service.admission import checked_origins
    from conceptpath.service.server import Plan, run

    models = ModelFolders(qa_model, dialogue_model, story_model)
    setup = Setup(static, generator, judge, device, precision, models, own_process=True)
    run(Plan(setup, no_auth, json_logs, checked_origins(allow_origin or ())), host, port, workers)
