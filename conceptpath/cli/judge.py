"""`conceptpath judge`"""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer, echo

from conceptpath.base.extras import require_models
from conceptpath.cli.options import Device, GeneratorFile, Json, JudgeFile, ServiceUrl, open_knowledge
from conceptpath.cli.tuning import say

if TYPE_CHECKING:
    from conceptpath.judge.evaluation import Evaluation
    from conceptpath.judge.examples import Truths

app = Typer(help="Train and evaluate the judge of hops and paths.", no_args_is_help=True, rich_markup_mode=None)

LARGE_ENCODER = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"


@app.command()
def train(
    out: Annotated[Path, Option(help="The file to save the judge as.")],
    assertions: Annotated[int, Option(min=0, help="How many of the stored graph's, each with a false one.")] = 2000,
    fraction: Annotated[float, Option(min=0, max=1, help="The share of the labelled paths to mix in.")] = 0.2,
    start: Annotated[Path | None, Option("--from", help="The judge to go on from. [default: the ready one]")] = None,
    encoder: Annotated[
        str | None, Option(help=f"Start afresh on an entailment checkpoint, such as {LARGE_ENCODER}.")
    ] = None,
    epochs: Annotated[float, Option(min=0.001, max=1000)] = 1,
    learning_rate: Annotated[float | None, Option(min=1e-12, help="[default: 1e-4, or 3e-4 with --encoder]")] = None,
    seed: Annotated[int, Option(min=0, max=2**31)] = 0,
    device: Device = "auto",
) -> None:
    """Tune a judge on the stored graph. Run the same command again to resume a stopped run."""
    require_models()
    from conceptpath.base.errors import InvalidRequest
    from conceptpath.base.settings import Settings
    from conceptpath.judge.saved import JUDGE, READY
    from conceptpath.judge.train import train_judge
    from conceptpath.models.recipe import Recipe
    from conceptpath.models.tuning import Tuning

    if start and encoder:
        raise InvalidRequest("Give --from or --encoder, not both.")
    if encoder:
        name = str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder
    else:
        name = JUDGE.header(start := start or READY)[0].encoder
    recipe = Recipe(name, epochs, 32, learning_rate or (3e-4 if encoder else 1e-4), False, seed, fraction, device)
    from_graph = _graph_statements("TRAIN", assertions, seed)
    train_judge(Tuning(recipe, Settings().home / "checkpoints", say), from_graph, start, out)


@app.command()
def evaluate(
    judge: JudgeFile = None,
    pairs: Annotated[int | None, Option(min=1, help="How many of the labelled test pairs. [default: all]")] = None,
    assertions: Annotated[int, Option(min=0, help="How many of the stored graph's test assertions.")] = 500,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Measure a judge on the labelled test paths, and on the stored graph's test assertions."""
    require_models()
    from conceptpath.base.progress import progress
    from conceptpath.judge import evaluation
    from conceptpath.judge.model import Judge
    from conceptpath.judge.saved import READY

    with progress("Evaluating"):
        from_graph = _graph_statements("TEST", assertions)
        result = evaluation.evaluate(Judge.load(judge or READY, device), from_graph, pairs)
    echo(result.model_dump_json(indent=2) if json else "\n".join(_describe(result)))


@app.command()
def walks(
    walks: Annotated[Path, Option(help="A file from `conceptpath walks`.")],
    out: Annotated[Path, Option(help="The walks to learn from go here, and the mistakes into their record.")],
    guesses: Annotated[int, Option(min=0, help="For how many pairs the generator's own guesses are judged.")] = 1000,
    labelled: Annotated[bool, Option("--labelled", help="Add the model-labelled training paths and facts.")] = False,
    service: ServiceUrl = None,
    generator: GeneratorFile = None,
    judge: JudgeFile = None,
    device: Device = "auto",
) -> None:
    """Keep the walks that the judge believes, and find the generator's mistakes, for `generator train`."""
    from conceptpath.base.progress import progress
    from conceptpath.engine import teaching
    from conceptpath.graph import walk_files

    walk_files.check_destination(out)
    given = walk_files.read_walks(walks)
    record = walk_files.read_record(walks) or walk_files.WalkRecord(
        graph="", seed=0, counts=[], starts=None, holdout=None
    )
    with (
        open_knowledge(service, generator=generator, judge=judge, device=device) as knowledge,
        progress("Judging", len(given) + guesses) as advance,
    ):
        lessons = [teaching.judged_lessons(knowledge, given, guesses, advance)]
    lessons += [teaching.labelled_lessons()] if labelled else []
    kept, mistakes = ([walk for lesson in lessons for walk in lesson[part]] for part in (0, 1))
    if record.holdout:
        kept, mistakes = teaching.not_held_out(kept), teaching.not_held_out(mistakes)
    counts = [sum(len(walk) // 2 == hops for walk in kept) for hops in (1, 2, 3)]
    walk_files.write_walks(out, kept, record.model_copy(update={"counts": counts, "mistakes": mistakes}))
    echo(f"Wrote {len(kept):,} walks to {out}, and {len(mistakes):,} mistakes to {walk_files.record_path(out)}.")


def _graph_statements(split: str, count: int, seed: int = 0) -> "Truths":
    from conceptpath.base.settings import Settings
    from conceptpath.graph.graph import Graph
    from conceptpath.graph.holdout import Split
    from conceptpath.graph.store import open_store
    from conceptpath.judge.examples import graph_statements

    if not count:
        return {}
    with closing(open_store(settings := Settings())) as store:
        return graph_statements(Graph(store, settings.home), Split[split], count, seed)


def _describe(result: "Evaluation") -> Iterator[str]:
    rows = {
        "labelled hops off the graph": result.hops_off_record,
        "labelled hops on record": result.hops_on_record,
        "labelled paths": result.paths,
        "  of two or more hops": result.chains,
        "the graph's own, and falsified": result.graph,
    }
    yield f"{'':<32}{'count':>8}{'true':>8}{'AUC':>8}"
    yield from (f"{name:<32}{row.count:8,}{row.true_share:8.0%}{row.auc:8.3f}" for name, row in rows.items() if row)
    yield f"\n{'Mean confidence':<16}{'sound':>8}{'paths':>8}"
    yield from (f"{each.confidence:<16.2f}{each.sound_share:8.0%}{each.count:8,}" for each in result.reliability)
