"""`conceptpath paths`"""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, echo

from conceptpath.cli.options import Device, GeneratorFile, Json, JudgeFile, ServiceUrl, open_knowledge

if TYPE_CHECKING:
    from conceptpath.client import Path, Paths

OFF_RECORD = "* not on record in the graph"


def paths(
    head: str,
    tail: str,
    source: Annotated[str, Option(help="auto, static, generated or both.")] = "auto",
    limit: Annotated[int, Option(help="Paths per source.")] = 10,
    max_hops: Annotated[int, Option(help="From 1 to 4.")] = 3,
    relations: Annotated[str, Option(help="Use only these, such as IsA,UsedFor.")] = "",
    exclude: Annotated[str, Option(help="Leave these relations out.")] = "",
    direction: Annotated[str, Option(help="out: follow relations only forwards. in: only backwards.")] = "both",
    new_concepts: Annotated[
        bool, Option("--new-concepts", help="Let generated paths pass through concepts the graph lacks.")
    ] = False,
    order: Annotated[str, Option(help="confidence, or score to skip the judge.")] = "confidence",
    context: Annotated[str, Option(help="Prefer the paths that fit this text.")] = "",
    service: ServiceUrl = None,
    generator: GeneratorFile = None,
    judge: JudgeFile = None,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Show how two concepts are connected."""
    from conceptpath.base.progress import progress

    options: dict[str, Any] = {"source": source, "limit": limit, "max_hops": max_hops, "new_concepts": new_concepts}
    options |= {"direction": direction, "order": order, "context": context}
    with open_knowledge(service, generator=generator, judge=judge, device=device) as knowledge, progress("Searching"):
        answer = knowledge.paths(head, tail, relations=[relations], exclude=[exclude], **options)
    echo(answer.model_dump_json(indent=2) if json else "\n".join(describe(answer)))


def describe(answer: "Paths") -> list[str]:
    head, tail = (
        term.concept + {"exact": "", "none": " (not in the graph)"}.get(term.match, f' (for "{term.query}")')
        for term in (answer.head, answer.tail)
    )
    verdict = "connected" if answer.connected else "no convincing path" if answer.paths else "no path"
    lines = [
        f"{head} -> {tail}: {verdict}",
        *(f"  {path.confidence:.2f}  {path.source:<9}  {starred(path)}" for path in answer.paths),
    ]
    for end in (answer.head, answer.tail):
        lines += [f'For "{end.query}", did you mean: {", ".join(end.suggestions)}?'] * bool(end.suggestions)
    if any(not hop.in_graph for path in answer.paths for hop in path.hops):
        lines.append(OFF_RECORD)
    if not answer.exact:
        lines.append("The search hit its bound, so better paths may exist.")
    return lines


def starred(path: "Path") -> str:
    clauses = path.text.split("; ")
    if len(clauses) == len(path.hops):
        clauses = [clause + "*" * (not hop.in_graph) for clause, hop in zip(clauses, path.hops, strict=True)]
    elif not all(hop.in_graph for hop in path.hops):  # A concept holds the separator.
        clauses[-1] += "*"
    return "; ".join(clauses)
