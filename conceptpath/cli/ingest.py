"""`conceptpath ingest`"""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from conceptpath.base.errors import ConceptPathError, InvalidRequest, SwitchUnconfirmed

if TYPE_CHECKING:
    from conceptpath.graph.record import GraphRecord
    from conceptpath.ingest.load import Report


def ingest(
    files: Annotated[
        list[str] | None,
        Argument(help="ConceptNet dumps or head,relation,tail[,weight] tables: paths or URLs, plain or gzipped."),
    ] = None,
    add: Annotated[
        bool, Option("--add", help="Add to the stored graph. A file of a stored name replaces that file's rows.")
    ] = False,
    replace: Annotated[bool, Option("--replace", help="Go on even if files of the stored graph are dropped.")] = False,
    undo: Annotated[bool, Option("--undo", help="Return to the graph before the last change.")] = False,
    wiktionary: Annotated[str | None, Option(help="Glosses: kaikki.org JSON Lines, or a word,gloss table.")] = None,
    wording: Annotated[
        list[str] | None, Option(help="How a relation reads in a sentence: 'treats=is a treatment for'.")
    ] = None,
    relations: Annotated[
        str | None, Option(help="commonsense (the default), all, or a list such as IsA,UsedFor.")
    ] = None,
    blocklist: Annotated[list[Path] | None, Option(help="More terms to drop, one per line.")] = None,
    keep_stereotypes: Annotated[
        bool, Option("--keep-stereotypes", help="Keep ConceptNet's generalisations about groups, to study bias.")
    ] = False,
    starter: Annotated[bool, Option("--starter", help="Load the small model-written starter graph.")] = False,
    if_empty: Annotated[bool, Option("--if-empty", help="Do nothing if any graph is stored.")] = False,
) -> None:
    """Store a graph of these files, or add them to the stored one. With none, download ConceptNet 5.7."""
    from conceptpath.base.settings import Settings
    from conceptpath.graph.store import open_store
    from conceptpath.ingest import load
    from conceptpath.ingest.plan import Options

    sources = [*(files or ()), *([str(load.STARTER_ASSERTIONS)] if starter else ())]
    settings = Settings()
    try:
        wordings = dict(map(_parse_wording, wording or ()))
        options = Options(relations, blocklist or (), wordings, keep_stereotypes, add=add, replace=replace)
        if undo and (sources or wiktionary or if_empty or options != Options()):
            raise InvalidRequest("--undo takes no file and no other option.")
        if add and not (sources or wiktionary or wording or blocklist):
            sources = [settings.conceptnet_url]
        with closing(open_store(settings)) as store:
            if undo:
                lines = _describe_undo(load.undo(store))
            else:
                lines = _describe(load.load(store, settings, sources, wiktionary, options, if_empty), store.place, add)
    except SwitchUnconfirmed:
        raise
    except ConceptPathError as error:
        raise InvalidRequest(f"{error.message} The stored graph is unchanged.") from error
    echo("\n".join(lines))


def _parse_wording(text: str) -> tuple[str, str]:
    relation, equals, phrase = text.partition("=")
    if not (equals and relation.strip()):
        raise InvalidRequest(f"--wording takes RELATION=PHRASE, such as 'treats=is a treatment for', not {text!r}.")
    return relation.strip(), " ".join(phrase.split())


def _summary(record: "GraphRecord") -> str:
    names = ", ".join(source.name for source in record.sources)
    return f"{record.assertions:,} assertions over {record.concepts:,} concepts from {names}"


def _describe_undo(report: "Report") -> list[str]:
    lines = [f"Returned to the graph of {_summary(report.record)}."]
    if report.previous:
        lines.append(f"Another --undo brings back the graph of {_summary(report.previous)}.")
    return lines


def _describe(report: "Report", place: str, add: bool) -> list[str]:
    record, previous = report.record, report.previous
    if not report.changed:
        return [f"Already loaded: {_summary(record)}. Nothing changed."]
    if previous and add:
        lines = [*_describe_files(report, previous), f"The graph in {place} now has {_summary(record)}."]
    else:
        lines = [f"Loaded {_summary(record)} into {place}."]
        if previous:
            lines.append(f"This replaces the stored graph of {_summary(previous)}. --undo brings that back.")

    earlier_glossary, earlier_wordings = (previous.glossary, previous.wordings) if previous else (None, {})
    if record.glossary:
        verb = "Kept the" if record.glossary == earlier_glossary else "Loaded"
        lines.append(f"{verb} {record.glossary.glosses:,} glosses from {record.glossary.source.name}.")
    elif earlier_glossary:
        lines.append("The starter's glosses went with it. --add --wiktionary FILE loads real ones.")
    lines += [
        f'{name} now reads "{text}".' if (text := record.wordings.get(name)) else f"{name} has its usual wording again."
        for name in sorted(record.wordings | earlier_wordings)
        if record.wordings.get(name) != earlier_wordings.get(name)
    ]
    if report.read or report.dropped:
        total = sum(report.dropped.values())
        lines.append(f"Dropped {total:,} {'row' if total == 1 else 'rows'}{':' if total else '.'}")
    return lines + [f"{count:>12,}  {reason}" for reason, count in report.dropped.items()]


def _describe_files(report: "Report", previous: "GraphRecord") -> list[str]:
    def describe(name: str) -> str:
        if name in report.record.pooled:
            return (
                f"Added {name} again. An earlier release stored its first rows without their file's name, "
                "so those stay until all files are loaded again."
            )
        return f"Replaced the rows of {name}." if any(s.name == name for s in previous.sources) else f"Added {name}."

    return [describe(source.name) for source in report.read]
