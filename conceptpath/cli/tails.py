"""`conceptpath tails`, `conceptpath related`"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from conceptpath.cli.options import Device, Json, JudgeFile, ServiceUrl, open_knowledge
from conceptpath.cli.paths import OFF_RECORD

if TYPE_CHECKING:
    from conceptpath.client.tails import Tails


def tails(
    head: Annotated[str, Argument(help="Any concept, also one that the graph lacks.")],
    relation: Annotated[
        str | None, Argument(help="Such as UsedFor. _UsedFor asks for heads. [default: the best few of each]")
    ] = None,
    limit: Annotated[int, Option(help="From 1 to 100.")] = 10,
    service: ServiceUrl = None,
    judge: JudgeFile = None,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Complete a fact: what a thing is for, where it is found, what it causes."""
    from conceptpath.base.progress import progress
    from conceptpath.base.validation import checked
    from conceptpath.client.tails import TailsQuery

    query = checked(TailsQuery, head=head, relation=relation, limit=limit)
    with open_knowledge(service, judge=judge, device=device) as knowledge, progress("Searching"):
        answer = knowledge.respond(query)
    echo(answer.model_dump_json(indent=2) if json else "\n".join(describe(answer)))


def describe(answer: "Tails") -> list[str]:
    lines = [f"{tail.probability:.2f}  {tail.text}{'*' * (not tail.in_graph)}" for tail in answer.tails]
    if not all(tail.in_graph for tail in answer.tails):
        lines.append(OFF_RECORD)
    return (lines or [f"No likely tail for {answer.head.concept!r}."]) + list(filter(None, [answer.unpredicted]))


def related(
    concepts: Annotated[list[str], Argument(help="One or more. A weight follows an @, as in: bank river@2 money@-1.")],
    to: Annotated[str | None, Option(help="Say only how related they are to this concept.")] = None,
    limit: Annotated[int, Option(help="From 1 to 100.")] = 20,
    service: ServiceUrl = None,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """List the concepts closest to one, or to several."""
    from conceptpath.base.progress import progress
    from conceptpath.base.validation import checked
    from conceptpath.client.related import RelatedQuery, weighted

    query = checked(RelatedQuery, concepts=weighted(concepts), limit=limit, only=to)
    with open_knowledge(service, device=device) as knowledge, progress("Searching"):
        answer = knowledge.respond(query)
    lines = [f"{each.weight:.2f}  {each.concept}" for each in answer.related] or ["No related concept."]
    echo(answer.model_dump_json(indent=2) if json else "\n".join(lines))
