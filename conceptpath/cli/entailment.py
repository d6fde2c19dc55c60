"""`conceptpath nli`, and what `conceptpath dialogue` and `conceptpath story` share."""

from collections.abc import Sequence
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer, echo

from conceptpath.base.errors import InvalidRequest
from conceptpath.cli.tuning import Out, with_tuning
from conceptpath.models.recipe import Recipe

if TYPE_CHECKING:
    from conceptpath.client.tasks import Verdict
    from conceptpath.models.tuning import Tuning
    from conceptpath.tasks.entailment.task import Labelled, Task

app = Typer(help="Tune an encoder on entailment corpora.", no_args_is_help=True, rich_markup_mode=None)

Folds = Annotated[int, Option(min=2, max=100)]
Untuned = Annotated[bool, Option("--untuned", help="Test the entailment checkpoint as it is, on the same folds.")]
Predictions = Annotated[Path, Option(help="Where to write the verdicts, as JSON.")]


@app.command()
@with_tuning(Recipe(batch_size=32))
def train(
    tuning: "Tuning", data: Annotated[list[Path], Option(help="MultiNLI or FEVER pairs. Repeat it to mix.")], out: Out
) -> None:
    """Tune an encoder on premises and hypotheses, to pass on as --encoder."""
    from conceptpath.tasks.entailment.nli import train_nli

    train_nli(tuning, data, out)


def judged[Item: "Labelled", Result: "Verdict"](
    default: "Task[Item, Result]",
    saved: Path | None,
    encoder: str | None,
    device: str,
    items: Sequence["Item"],
    untuned: bool = False,
) -> "tuple[Task[Item, Result], list[Result]]":
    """By a trained or the ready model with its own settings, or by an untuned checkpoint with those of `default`."""
    from conceptpath.base.settings import Settings
    from conceptpath.models.encoder import Encoder
    from conceptpath.tasks.adapters import model_to_load, shared_encoders
    from conceptpath.tasks.entailment.runs import judge

    if isinstance(chosen := model_to_load(default.name, saved, encoder, untuned), Path):
        task, model = default.load(chosen, device, shared_encoders(Settings().home))
        if unused := [name for name, given in default if given and not getattr(task, name)]:
            raise InvalidRequest(f"The model was trained without --{unused[0]}, and cannot use that. Leave it out.")
    else:
        task, model = default, default.untuned(Encoder(chosen, device))
    return task, judge(task, model, items)


def show_metrics(figures: dict[str, Any], json: bool) -> None:
    def shown(value: Any) -> str:
        if isinstance(value, list):
            return " ".join(map(shown, value))
        return f"{value:,}" if isinstance(value, int) else f"{value:.1%}"

    lines = (f"{name.replace('_', ' '):<24}{shown(value)}" for name, value in figures.items())
    echo(dumps(figures, indent=2) if json else "\n".join(lines))
