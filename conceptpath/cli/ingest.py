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
    wiktionary: Annotated[str | None, Option(help="Glosses: kaikki.org JSON Lines, or a word,gloss table.")] = None,
    relations: Annotated[str, Option(help="commonsense, all, or a list such as IsA,UsedFor.")] = "commonsense",
    blocklist: Annotated[list[Path] | None, Option(help="More terms to drop, one per line.")] = None,
    starter: Annotated[bool, Option("--starter", help="Load the small model-written starter graph.")] = False,
    if_empty: Annotated[bool, Option("--if-empty", help="Do nothing if any graph is stored.")] = False,
) -> None:
    """Replace the stored graph with these files. With none, download ConceptNet 5.7."""
    from conceptpath.base.settings import Settings
    from conceptpath.graph.store import open_store
    from conceptpath.ingest.load import STARTER_ASSERTIONS, STARTER_GLOSSES, load

    sources = list(files or ())
    if starter:
        sources.append(str(STARTER_ASSERTIONS))
    settings = Settings()
    try:
        with closing(open_store(settings)) as store:
            stored = store.live()
            if stored and if_empty:
                echo(_unchanged(stored))
                return
            # Real glosses are never traded for the starter's.
            if starter and not wiktionary and not (stored and stored.glossary):
                wiktionary = str(STARTER_GLOSSES)
            report = load(store, settings, sources, wiktionary, relations, blocklist or ())
    except SwitchUnconfirmed:
        raise
    except ConceptPathError as error:
        raise InvalidRequest(f"{error.message} The stored graph is unchanged.") from error
    echo("\n".join(_describe(report, store.place)))


def _summary(record: "GraphRecord") -> str:
    names = ", ".join(source.name for source in record.sources)
    return f"{record.assertions:,} assertions over {record.concepts:,} concepts from {names}"


def _unchanged(record: "GraphRecord") -> str:
    return f"Already loaded: {_summary(record)}. Nothing changed."


def _describe(report: "Report", place: str) -> list[str]:
    record, previous = report.record, report.previous
    if not report.changed:
        return [_unchanged(record)]
    lines = [f"Loaded {_summary(record)} into {place}."]
    if previous:
        lines.append(f"This replaces the stored graph of {_summary(previous)}.")
    if record.glossary:
        verb = "Loaded" if record.glossary.name == record.name else "Kept the"
        lines.append(f"{verb} {record.glossary.glosses:,} glosses from {record.glossary.source.name}.")
    lines.append(f"Dropped {sum(report.dropped.values()):,} rows{':' if report.dropped else '.'}")
    return lines + [f"{count:>12,}  {reason}" for reason, count in report.dropped.items()]
