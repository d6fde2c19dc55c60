"""`conceptpath generator`"""

import shlex
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer, echo

from conceptpath.base.caches import cache_folder
from conceptpath.base.errors import ConceptPathError
from conceptpath.base.extras import require_models
from conceptpath.cli.options import Device, GeneratorFile, Json, Precision
from conceptpath.generator.jobs import READY

if TYPE_CHECKING:
    from conceptpath.base.settings import Settings
    from conceptpath.generator.contest import Verdict
    from conceptpath.generator.evaluation import Evaluation

app = Typer(help="Train, evaluate and choose the path generator.", no_args_is_help=True, rich_markup_mode=None)

CHOSEN = "chosen with `conceptpath generator use`"


def _file_or_ready(file: Path | None) -> Path | None:
    return READY if file == Path("ready") else file


@app.command()
def train(
    walks: Annotated[list[Path], Option(help="A file from `conceptpath walks`. Repeat it to mix several.")],
    minutes: Annotated[float | None, Option(min=0.001, help="Stop after this much training.")] = None,
    steps: Annotated[int | None, Option(min=1, help="Stop after this many batches. [default: one pass]")] = None,
    model: Annotated[str, Option(help="A GPT-2-family model: a hub name or a folder.")] = "openai-community/gpt2",
    start: Annotated[
        Path | None,
        Option(
            "--from",
            help="Go on from this generator file, or from `ready`, with its model and rank.",
            callback=_file_or_ready,
        ),
    ] = None,
    full: Annotated[bool, Option("--full", help="Tune every weight instead of an adapter.")] = False,
    rank: Annotated[int, Option(min=1, max=1024, help="The adapter's rank.")] = 16,
    batch_size: Annotated[int, Option(min=1, help="Walks per step and process.")] = 32,
    learning_rate: Annotated[float | None, Option(min=1e-9, help="[default: 6e-4, or 1e-4 with --full]")] = None,
    seed: Annotated[int, Option(min=0, max=2**31)] = 0,
    device: Device = "auto",
    out: Annotated[Path | None, Option(help="Only save it here, and leave the generator in use alone.")] = None,
) -> None:
    """Fine-tune GPT-2 on walks. Run the same command again to resume a stopped run.

    The new generator takes over if it does at least as well as the one in use on the stored graph's held-out pairs.
    """
    require_models()
    from conceptpath.base.settings import Settings
    from conceptpath.generator.choice import FOLDER
    from conceptpath.generator.train import Recipe, train_generator
    from conceptpath.models.loop import Budget

    settings = Settings()
    base = str(Path(model).resolve()) if Path(model).is_dir() else model
    recipe = Recipe(base, None if full else rank, batch_size, learning_rate, seed, start)
    file = out or settings.home / FOLDER / f"{time.strftime('%Y-%m-%d-%H%M')}-{token_hex(2)}.safetensors"
    record = train_generator(walks, recipe, Budget(steps, minutes), file, settings.home / "checkpoints", device, echo)
    if not record:
        return
    echo(f"Trained on {record.training.seen:,} walks, and saved the generator as {file}.")
    if not record.calibration.pairs:
        echo("Its confidences are not calibrated, as no pairs were held out: sample walks with --holdout.")
    if out or not _takes_over(file, walks, start, settings, device):
        echo(f"To switch to it: conceptpath generator use {shlex.quote(str(file))}")


def _takes_over(file: Path, walks: list[Path], parent: Path | None, settings: "Settings", device: str) -> bool:
    from conceptpath.base.progress import progress
    from conceptpath.generator.contest import challenge
    from conceptpath.graph.graph import Graph
    from conceptpath.graph.store import open_store

    try:
        with closing(open_store(settings)) as store, progress("Comparing it with the generator in use"):
            verdict = challenge(file, walks, parent, Graph(store, settings.home), settings.home, device)
    except ConceptPathError as error:
        echo(f"It is not in use, as it could not be compared with the one that is. {error.message}")
        return False
    echo("\n".join(_describe_verdict(verdict)))
    return verdict.takes_over


def _describe_verdict(verdict: "Verdict") -> Iterator[str]:
    if verdict.figures:
        yield f"  {'':<20}{'right relation':>16}{'AUC':>8}"
        for name, (accuracy, auc) in zip(("new", "in use so far"), verdict.figures, strict=True):
            yield f"  {name:<20}{accuracy:16.1%}{auc:8.3f}"
    if verdict.takes_over:
        yield f"It takes over, as {verdict.reason}. Services use it from their next start."
    else:
        yield f"It is not in use, as {verdict.reason}."


@app.command()
def use(
    file: Annotated[
        Path, Argument(help="A generator file, or `ready`.", metavar="FILE|ready", callback=_file_or_ready)
    ],
) -> None:
    """Switch to a generator, whichever graph is stored."""
    from conceptpath.base.settings import Settings
    from conceptpath.generator.choice import choose, generator_in_use

    if file != READY:
        require_models()
    home = Settings().home
    # A name as /stats shows it is found from any folder.
    choose(home, home / file if not file.exists() and (home / file).exists() else file, CHOSEN)
    echo(f"In use: {generator_in_use(home, None).reason} Services use it from their next start.")


@app.command()
def evaluate(
    generator: GeneratorFile = None,
    pairs: Annotated[int, Option(min=2, help="How many test pairs to sample.")] = 2000,
    untuned_pairs: Annotated[int, Option(min=0, help="How many of them the slow untuned model gets.")] = 200,
    device: Device = "auto",
    precision: Precision = "auto",
    json: Json = False,
) -> None:
    """Measure a generator on the stored graph's test pairs, beside its baselines."""
    require_models()
    from conceptpath.base.progress import progress
    from conceptpath.base.settings import Settings
    from conceptpath.generator import evaluation
    from conceptpath.generator.choice import generator_in_use
    from conceptpath.generator.inference import PathGenerator
    from conceptpath.graph.graph import Graph
    from conceptpath.graph.store import open_store

    settings = Settings()
    with closing(open_store(settings)) as store, progress("Evaluating"):
        graph = Graph(store, settings.home)
        file = generator or generator_in_use(settings.home, graph.record).file
        loaded = PathGenerator.load(file, device, precision, cache_folder(settings.home))
        result = evaluation.evaluate(loaded, graph, pairs, untuned_pairs)
    echo(result.model_dump_json(indent=2) if json else "\n".join(_describe(result)))


def _describe(result: "Evaluation") -> Iterator[str]:
    yield f"{result.pairs:,} test pairs, on {result.engine}\n\nOne-hop relation and direction"
    yield f"  {'generator':<32}{result.accuracy:7.1%}"
    yield f"  {'without its role counts':<32}{result.network_accuracy:7.1%}"
    yield f"  {'role counts alone':<32}{result.roles_accuracy:7.1%}"
    if result.untuned_accuracy is not None:
        yield f"  {f'untuned, on {result.untuned_pairs:,} pairs':<32}{result.untuned_accuracy:7.1%}"
    yield f"  {'most frequent relation':<32}{result.most_frequent_accuracy:7.1%}"
    yield "\nAUC, true pairs against swapped tails"
    yield f"  {'generator confidence':<32}{result.auc:7.3f}"
    yield f"  {'embedding similarity':<32}{result.embedding_auc:7.3f}"
    yield f"\n{'Best path':<28}{'constrained':>13}{'unconstrained':>15}"
    for name, value in result.constrained:
        yield f"  {name.replace('_', ' '):<26}{value:13.1%}{getattr(result.unconstrained, name):15.1%}"
