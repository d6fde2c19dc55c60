"""`conceptpath subgraphs`, `conceptpath evidence`, `conceptpath export`"""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option, echo

from conceptpath.cli.options import Device, GeneratorFile, JudgeFile, ServiceUrl, open_knowledge

if TYPE_CHECKING:
    from conceptpath.base.questions import Question

Data = Annotated[Path, Option(help="Questions: JSON Lines, Parquet or CSV.")]
Out = Annotated[Path, Option(help="The file to write: .jsonl, .jsonl.gz or .parquet.")]


def subgraphs(
    data: Data,
    out: Out,
    max_nodes: Annotated[int, Option(min=1, help="The most concepts in a subgraph, up to 1,000.")] = 200,
    scoring: Annotated[
        Literal["auto", "concepts", "text", "graph"],
        Option(help="Compare a node with the question's concepts or its text, or go by the graph, with no model."),
    ] = "auto",
    service: ServiceUrl = None,
    device: Device = "auto",
) -> None:
    """Write a subgraph for each choice of each question, for graph networks."""
    from conceptpath.base.progress import progress
    from conceptpath.base.questions import read_questions
    from conceptpath.base.writing import write_records
    from conceptpath.tasks.qa.exporting import SUBGRAPHS, subgraph_records

    questions = read_questions(data)
    with open_knowledge(service, device=device) as knowledge, progress("Extracting", len(questions)) as advance:
        write_records(out, subgraph_records(knowledge, questions, max_nodes, scoring, advance), SUBGRAPHS)
    echo(f"Wrote subgraphs for {_counted(questions)} to {out}.")


def evidence(
    data: Data,
    out: Out,
    source: Annotated[
        Literal["static", "auto", "generated", "both"],
        Option(help="Where paths come from. All but static use the generator and the judge, and are far slower."),
    ] = "static",
    limit: Annotated[int, Option(min=1, max=100, help="The most paths for a choice.")] = 3,
    max_hops: Annotated[int, Option(min=1, max=4, help="The most hops in a path.")] = 2,
    min_confidence: Annotated[float, Option(min=0, max=1, help="Leave out paths below this.")] = 0.25,
    service: ServiceUrl = None,
    generator: GeneratorFile = None,
    judge: JudgeFile = None,
    device: Device = "auto",
) -> None:
    """Write the triple, glosses and paths for each choice of each question."""
    from conceptpath.base.progress import progress
    from conceptpath.base.questions import read_questions
    from conceptpath.base.writing import write_records
    from conceptpath.tasks.qa.exporting import EVIDENCE, evidence_records

    questions = read_questions(data)
    options: Any = {"source": source, "limit": limit, "max_hops": max_hops}
    with (
        open_knowledge(service, generator=generator, judge=judge, device=device) as knowledge,
        progress("Gathering", len(questions)) as advance,
    ):
        write_records(out, evidence_records(knowledge, questions, options, min_confidence, advance), EVIDENCE)
    echo(f"Wrote evidence for {_counted(questions)} to {out}.")


def export(out: Annotated[Path, Option(help="The file to write: .csv or .tsv, perhaps with .gz.")]) -> None:
    """Write the stored graph as a table that `ingest` reads back."""
    from conceptpath.base.progress import progress
    from conceptpath.base.settings import Settings
    from conceptpath.graph.graph import Graph
    from conceptpath.graph.store import open_store
    from conceptpath.ingest.export import export_graph

    settings = Settings()
    with closing(open_store(settings)) as store:
        record = (graph := Graph(store, settings.home)).record
        with progress("Writing", record.assertions) as advance:
            forms = export_graph(graph, out, advance)
    echo(f"Wrote {record.assertions:,} assertions{f' and {forms:,} FormOf rows' * bool(forms)} to {out}.")
    if record.filter != "commonsense":
        echo(f"To get the same graph, ingest it with --relations {record.filter}.")


def _counted(questions: Sequence["Question"]) -> str:
    choices = sum(len(question.choices) for question in questions)
    return f"{choices:,} choices of {len(questions):,} question{'s' * (len(questions) > 1)}"
