"""`conceptpath paths`"""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, echo

from conceptpath.cli.options import Device, GeneratorFile, Json

if TYPE_CHECKING:
    from conceptpath.client import Knowledge, Path, Paths


def paths(
    head: str,
    tail: str,
    source: Annotated[str, Option(help="auto, static, generated or both.")] = "auto",
    limit: Annotated[int, Option(help="Paths per source.")] = 10,
    max_hops: Annotated[int, Option(help="From 1 to 4.")] = 3,
    relations: Annotated[str, Option(help="Use only these, such as IsA,UsedFor.")] = "",
    exclude: Annotated[str, Option(help="Leave these relations out.")] = "",
    new_concepts: Annotated[
        bool, Option("--new-concepts", help="Let generated paths pass through concepts the graph lacks.")
    ] = False,
    service: Annotated[str | None, Option(help="Ask the service at this URL instead of opening the store.")] = None,
    generator: GeneratorFile = None,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Show how two concepts are connected."""
    from conceptpath.base.progress import progress

    knowledge: Knowledge
    if service:
        from conceptpath.client import Client

        knowledge = Client(service)
    else:
        from conceptpath.base.settings import Settings
        from conceptpath.generator.jobs import file_in_use
        from conceptpath.service.generation import start_generation
        from conceptpath.service.service import Service

        settings = Settings()
        knowledge = Service(settings, start_generation(generator or file_in_use(settings.home), device, on_demand=True))
    options: dict[str, Any] = {"source": source, "limit": limit, "max_hops": max_hops, "new_concepts": new_concepts}
    with closing(knowledge), progress("Searching"):
        answer = knowledge.paths(head, tail, relations=[relations], exclude=[exclude], **options)
    echo(answer.model_dump_json(indent=2) if json else "\n".join(describe(answer)))


def describe(answer: "Paths") -> list[str]:
    head, tail = (
        term.concept + {"exact": "", "none": " (not in the graph)"}.get(term.match, f' (for "{term.query}")')
        for term in (answer.head, answer.tail)
    )
    verdict = "connected" if answer.connected else "no convincing path" if answer.paths else "no path"
    lines = [f"{head} -> {tail}: {verdict}", *map(_line, answer.paths)]
    if any(not hop.in_graph for path in answer.paths for hop in path.hops):
        lines.append("* not on record in the graph")
    if not answer.exact:
        lines.append("The search hit its bound, so better paths may exist.")
    return lines


def _line(path: "Path") -> str:
    from conceptpath.graph.relations import sentence

    clauses = (
        sentence(path.concepts[place : place + 2], [(hop.relation, hop.inverse)]) + ("" if hop.in_graph else "*")
        for place, hop in enumerate(path.hops)
    )
    return f"  {path.confidence:.2f}  {path.source:<9}  {'; '.join(clauses)}"
