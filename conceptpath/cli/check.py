"""`conceptpath check`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from conceptpath.base.errors import InvalidRequest
from conceptpath.cli.options import Device, Json, JudgeFile, ServiceUrl, open_knowledge
from conceptpath.cli.paths import OFF_RECORD, starred


def check(
    path: Annotated[
        list[str] | None,
        Argument(help='Such as: bee CapableOf "make honey". A longer path goes on with a relation and a concept.'),
    ] = None,
    data: Annotated[Path | None, Option(help="A table of facts, as `ingest` takes it.")] = None,
    service: ServiceUrl = None,
    judge: JudgeFile = None,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Say how likely a fact is to be true, or a path to be sound."""
    from conceptpath.base.progress import progress

    if bool(path) == bool(data):
        raise InvalidRequest('Give one fact, such as: bee CapableOf "make honey", or a table of them with --data.')
    if data:
        from conceptpath.ingest.facts import read_facts

        paths = read_facts(data)
    else:
        paths = [path or []]
    with open_knowledge(service, judge=judge, device=device) as knowledge, progress("Checking"):
        results = knowledge.check(paths)
    for result in results:
        echo(result.model_dump_json() if json else f"{result.confidence:.2f}  {starred(result)}")
    if not json and any(not hop.in_graph for result in results for hop in result.hops):
        echo(OFF_RECORD)
