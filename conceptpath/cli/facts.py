"""`conceptpath facts`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from conceptpath.base.errors import BadRecord, InvalidRequest, reading
from conceptpath.cli.options import Device, Json, JudgeFile, ServiceUrl, open_knowledge

if TYPE_CHECKING:
    from conceptpath.base.texts import Text
    from conceptpath.client import Knowledge
    from conceptpath.client.facts import Facts, FactsQuery

UNJUDGED = "These facts are from the graph alone. No judge has read them, and some will be false."


def facts(
    text: Annotated[str | None, Argument(help="A question, a sentence or a few paragraphs.")] = None,
    data: Annotated[Path | None, Option(help='A text on each line, or records with a "text" or a "question".')] = None,
    out: Annotated[Path | None, Option(help="Write the facts for --data here, as JSON Lines.")] = None,
    limit: Annotated[int, Option(help="Facts per text, up to 100.")] = 10,
    static: Annotated[bool, Option("--static", help="Load no models: much faster, but unjudged.")] = False,
    service: ServiceUrl = None,
    judge: JudgeFile = None,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """List true facts that bear on a text, ready for a prompt."""
    from conceptpath.base.files import replacing
    from conceptpath.base.progress import progress
    from conceptpath.base.texts import read_texts
    from conceptpath.base.validation import checked
    from conceptpath.client.facts import FactsQuery

    if (text is None) == (data is None):
        raise InvalidRequest("Give one text in quotes, or a file of them with --data.")
    if out and not data:
        raise InvalidRequest("--out takes the facts for a file. Give that with --data.")
    if static and service:
        raise InvalidRequest("A service has models or none as it was started, so --static does not go with one.")
    query = checked(FactsQuery, text="any" if data else text, limit=limit)
    texts = [(each, _query(data, each, limit)) for each in read_texts(data)] if data else []
    with open_knowledge(service, static=static, judge=judge, device=device) as knowledge:
        if out:
            with replacing(out) as scratch, scratch.open("w", encoding="utf-8") as file:
                file.writelines(f"{_record(*each)}\n" for each in _answers(knowledge, texts, shown=True))
        elif data:
            for each, answer in _answers(knowledge, texts, shown=False):
                echo(_record(each, answer) if json else "\n".join([each.text, *_lines(answer), ""]))
        else:
            with progress("Searching"):
                answer = knowledge.respond(query)
            if json or answer.facts:
                echo(answer.model_dump_json(indent=2) if json else "\n".join(_lines(answer)))
            if not answer.facts or not answer.judge:
                echo(UNJUDGED if answer.facts else "No fact was found for this text.", err=True)


def _query(path: Path, text: "Text", limit: int) -> "FactsQuery":
    from conceptpath.base.validation import checked
    from conceptpath.client.facts import FactsQuery

    with reading(path, text.place):
        return checked(FactsQuery, BadRecord, text=text.text, limit=limit)


def _answers(
    knowledge: "Knowledge", texts: list[tuple["Text", "FactsQuery"]], shown: bool
) -> Iterator[tuple["Text", "Facts"]]:
    """A bar is `shown` only where the answers are not: it would take them from standard output."""
    from conceptpath.base.progress import progress

    with progress("Finding facts", len(texts), shown) as advance:
        for number, (text, query) in enumerate(texts):
            answer = knowledge.respond(query)
            if not number and not answer.judge:
                echo(UNJUDGED, err=True)
            yield text, answer
            advance(1)


def _lines(answer: "Facts") -> list[str]:
    return [f"- {fact.text[:1].upper()}{fact.text[1:]}." for fact in answer.facts]


def _record(text: "Text", answer: "Facts") -> str:
    import orjson

    return orjson.dumps({"id": text.id, "text": text.text, **answer.model_dump()}).decode()
