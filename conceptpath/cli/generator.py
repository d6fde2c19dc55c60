"""`conceptpath generator`"""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer, echo

from conceptpath.base.extras import require_models
from conceptpath.cli.options import Device, GeneratorFile, Json, Precision
from conceptpath.generator.jobs import READY, cache_folder, file_in_use, trained_file

if TYPE_CHECKING:
    from conceptpath.generator.evaluation import Evaluation

app = Typer(help="Train and evaluate the path generator.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def train(
    walks: Annotated[list[Path], Option(help="A file from `conceptpath walks`. Repeat it to mix several.")],
    minutes: Annotated[float | None, Option(min=0.001, help="Stop after this much training.")] = None,
    steps: Annotated[int | None, Option(min=1, help="Stop after this many batches. [default: one pass]")] = None,
    model: Annotated[str, Option(help="A GPT-2-family model: a hub name or a folder.")] = "openai-community/gpt2",
    start: Annotated[
        Path | None, Option("--from", help="Go on from this generator file, or from `ready`, with its model and rank.")
    ] = None,
    full: Annotated[bool, Option("--full", help="Tune every weight instead of an adapter.")] = False,
    rank: Annotated[int, Option(min=1, max=1024, help="The adapter's rank.")] = 16,
    batch_size: Annotated[int, Option(min=1, help="Walks per step and process.")] = 32,
    learning_rate: Annotated[float | None, Option(min=1e-9, help="[default: 6e-4, or 1e-4 with --full]")] = None,
    seed: Annotated[int, Option(min=0, max=2**31)] = 0,
    device: Device = "auto",
    out: Annotated[Path | None, Option(help="Save here instead of replacing the generator in use.")] = None,
) -> None:
    """Fine-tune GPT-2 on walks. Run the same command again to resume a stopped run."""
    require_models()
    from conceptpath.base.settings import Settings
    from conceptpath.generator.train import Recipe, train_generator
    from conceptpath.models.loop import Budget

    settings = Settings()
    base = str(Path(model).resolve()) if Path(model).is_dir() else model
    recipe = Recipe(
        base, None if full else rank, batch_size, learning_rate, seed, READY if start == Path("ready") else start
    )
    file = out or trained_file(settings.home)
    record = train_generator(walks, recipe, Budget(steps, minutes), file, settings.home / "checkpoints", device, echo)
    if record:
        usage = f"Serve it with --generator {file}." if out else "Services use it from their next start."
        echo(f"Trained on {record.training.seen:,} walks, and saved the generator as {file}. {usage}")
        if not record.calibration.pairs:
            echo("Its confidences are not calibrated, as no pairs were held out: sample walks with --holdout.")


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
    from conceptpath.generator.inference import PathGenerator
    from conceptpath.graph.graph import Graph
    from conceptpath.graph.store import open_store

    settings = Settings()
    with closing(open_store(settings)) as store, progress("Evaluating"):
        graph = Graph(store, settings.home)
        loaded = PathGenerator.load(
            generator or file_in_use(settings.home), device, precision, cache_folder(settings.home)
        )
        result = evaluation.evaluate(loaded, graph, pairs, untuned_pairs)
    echo(result.model_dump_json(indent=2) if json else "\n".join(_describe(result)))


def _describe(result: "Evaluation") -> Iterator[str]:
    yield f"{result.pairs:,} test pairs, on {result.engine}\n\nOne-hop relation and direction"
    yield f"  {'generator':<32}{result.accuracy:7.1%}"
    yield f"  {'without its role counts':<32}{result.network_accuracy:7.1%}"
    if result.untuned_accuracy is not None:
        yield f"  {f'untuned, on {result.untuned_pairs:,} pairs':<32}{result.untuned_accuracy:7.1%}"
    yield f"  {'most frequent relation':<32}{result.most_frequent_accuracy:7.1%}"
    yield "\nAUC, true pairs against swapped tails"
    yield f"  {'generator confidence':<32}{result.auc:7.3f}"
    yield f"  {'embedding similarity':<32}{result.embedding_auc:7.3f}"
    yield f"\n{'Best path':<28}{'constrained':>13}{'unconstrained':>15}"
    for name, value in result.constrained:
        yield f"  {name.replace('_', ' '):<26}{value:13.1%}{getattr(result.unconstrained, name):15.1%}"
