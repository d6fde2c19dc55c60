"""The command line. Commands import what they need when they run, so that start-up stays quick."""

import sys
from typing import Annotated

import typer

from conceptpath.base.collector import collect_seldom
from conceptpath.base.errors import ConceptPathError
from conceptpath.cli import (
    check,
    dialogue,
    entailment,
    exports,
    facts,
    generator,
    ingest,
    judge,
    paths,
    qa,
    serve,
    story,
    tails,
    walks,
)
from conceptpath.cli.overwriting import protect_inputs

app = typer.Typer(
    help="Ask how two everyday concepts are connected.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(ingest.ingest)
app.command()(walks.walks)
app.command()(paths.paths)
app.command()(check.check)
app.command()(facts.facts)
app.command()(tails.tails)
app.command()(tails.related)
app.command()(exports.subgraphs)
app.command()(exports.evidence)
app.command()(exports.export)
app.command()(serve.serve)
app.add_typer(generator.app, name="generator")
app.add_typer(judge.app, name="judge")
app.add_typer(qa.app, name="qa")
app.add_typer(dialogue.app, name="dialogue")
app.add_typer(story.app, name="story")
app.add_typer(entailment.app, name="nli")
protect_inputs(app)


def _show_version(asked: bool) -> None:
    if asked:
        from conceptpath import __version__

        typer.echo(f"conceptpath {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


def main() -> None:
    collect_seldom()
    try:
        app()
    except ConceptPathError as error:
        hint = f" Try: {', '.join(error.suggestions)}." if error.suggestions else ""
        sys.exit(f"{error.message}{hint}")
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}." if error.filename else str(error))
