"""`conceptpath generator`"""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer, echo

from conceptpath.cli.options import Device
from conceptpath.generator.jobs import require_models, trained_file

app = Typer(help="Train and evaluate the path generator.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def train(
    walks: Annotated[list[Path], Option(help="A file from `conceptpath walks`. Repeat it to mix several.")],
    minutes: Annotated[float | None, Option(min=0.001, help="Stop after this much training.")] = None,
    steps: Annotated[
        int | None, Option(min=1, help="Stop after this many batches. [default: one pass]")
    ] = None,
    model: Annotated[
        str, Option(help="A GPT-2-family model: a hub name or a folder.")
    ] = "openai-community/gpt2",
    full: Annotated[bool, Option("--full", help="Tune every weight instead of an adapter.")] = False,
    rank: Annotated[int, Option(min=1, max=1024, help="The adapter's rank.")] = 16,
    batch_size: Annotated[int, Option(min=1, help="Walks per step and process.")] = 32,
    learning_rate: Annotated[
        float | None, Option(min=1e-9, help="[default: 6e-4, or 1e-4 with --full]")
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**31)] = 0,
    device: Device = "auto",
    out: Annotated[Path | None, Option(help="Save here instead of replacing the generator in use.")] = None,
) -> None:
    """Fine-tune GPT-2 on walks. Run the same command again to resume a stopped run."""
    require_models()
    from conceptpath.base.settings import Settings
    from conceptpath.generator.train import Recipe, train_generator
    from conceptpath.training.loop import Budget

    settings = Settings()
    base = str(Path(model).resolve()) if Path(model).is_dir() else model
    recipe = Recipe(base, None if full else rank, batch_size, learning_rate, seed)
    file = out or trained_file(settings.home)
    record = train_generator(
        walks, recipe, Budget(steps, minutes), file, settings.home / "checkpoints", device, echo
    )
    if record:
        usage = f"Serve it with --generator {file}." if out else "Services use it from their next start."
        echo(f"Trained on {record.training.seen:,} walks, and saved the generator as {file}. {usage}")
        if not record.calibration.pairs:
            echo(
                "Its confidences are not calibrated, as no pairs were held out: sample walks with --holdout."
            )
