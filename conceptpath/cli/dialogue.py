"""`conceptpath dialogue`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer, echo

from conceptpath.base.extras import require_models
from conceptpath.cli.entailment import Folds, Predictions, Untuned, judged, show_metrics
from conceptpath.cli.options import Device, Json
from conceptpath.cli.tuning import AdapterOut, AsItIs, Checkpoint, Model, Out, say, with_tuning
from conceptpath.models.recipe import Recipe
from conceptpath.tasks.defaults import ADAPTER_RECIPE, DEFAULT_SPEAKERS

if TYPE_CHECKING:
    from conceptpath.client.tasks import Entailment
    from conceptpath.models.tuning import Tuning
    from conceptpath.tasks.dialogue.reader import Dialogue
    from conceptpath.tasks.entailment.task import Task

app = Typer(help="Does a dialogue entail a hypothesis?", no_args_is_help=True, rich_markup_mode=None)

Data = Annotated[Path, Option(help="Dialogues: JSON, XML, CSV, captions, or a transcript of `Name: text` lines.")]
Acts = Annotated[Path | None, Option(help="Dialogue acts, by conversation and turn number.")]
ActForm = Annotated[Literal["tags", "words"], Option(help="How --acts are shown to the encoder.")]
Speakers = Annotated[
    Literal["tags", "names", "resolved"], Option(help='SpeakerA, a name, or a name in place of "I" and "you" too.')
]


@app.command()
@with_tuning(Recipe())
def train(
    tuning: "Tuning",
    data: Data,
    out: Out,
    speakers: Speakers = DEFAULT_SPEAKERS,
    acts: Acts = None,
    act_form: ActForm = "words",
) -> None:
    """Tune an encoder on dialogues. Run the same command again to resume a stopped run."""
    from conceptpath.tasks.dialogue.reader import read_dialogues
    from conceptpath.tasks.dialogue.task import DialogueTask
    from conceptpath.tasks.entailment import runs

    task = DialogueTask(speakers=speakers, acts=act_form if acts else None)
    runs.train(tuning, task, read_dialogues(data, True, acts), out)


@app.command()
@with_tuning(ADAPTER_RECIPE)
def train_adapter(tuning: "Tuning", data: Data, out: AdapterOut) -> None:
    """Make a model as the ready one was made: from the everyday chats, and four fifths of --data."""
    from conceptpath.tasks.dialogue import adapting
    from conceptpath.tasks.dialogue.reader import read_dialogues

    adapting.train_adapter(tuning, read_dialogues(data, True), out)


@app.command()
@with_tuning(Recipe())
def cross_validate(
    tuning: "Tuning",
    data: Data,
    folds: Folds = 5,
    untuned: Untuned = False,
    speakers: Speakers = DEFAULT_SPEAKERS,
    acts: Acts = None,
    act_form: ActForm = "words",
    json: Json = False,
) -> None:
    """Train and test on folds that keep each conversation whole."""
    from conceptpath.tasks.dialogue.reader import read_dialogues
    from conceptpath.tasks.dialogue.task import DialogueTask
    from conceptpath.tasks.entailment import runs

    task = DialogueTask(speakers=speakers, acts=act_form if acts else None)
    figures = runs.cross_validate(tuning, task, read_dialogues(data, True, acts), folds, untuned)
    if tuning.leads:
        show_metrics(figures, json)


@app.command()
def evaluate(
    data: Data,
    model: Model = None,
    untuned: AsItIs = False,
    encoder: Checkpoint = None,
    acts: Acts = None,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Measure a model's accuracy."""
    require_models()
    from conceptpath.tasks.dialogue.reader import read_dialogues
    from conceptpath.tasks.entailment.runs import metrics

    dialogues = read_dialogues(data, True, acts)
    task, verdicts = _judged(dialogues, acts, model, untuned, encoder, device)
    show_metrics(metrics(task, dialogues, verdicts), json)


@app.command()
def ask(
    dialogue: Annotated[str, Argument(help="A transcript of `Name: text` lines.")],
    hypothesis: str,
    model: Model = None,
    untuned: AsItIs = False,
    encoder: Checkpoint = None,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Judge one dialogue, and show how it was read."""
    require_models()
    from conceptpath.tasks.dialogue.reader import dialogue_of

    asked = dialogue_of(dialogue, hypothesis)
    from conceptpath.tasks.dialogue.task import DialogueTask

    _, [verdict] = judged(DialogueTask(), model, encoder, device, [asked], untuned)
    echo(verdict.model_dump_json(indent=2) if json else "\n".join(_describe(verdict)))


@app.command()
def predict(
    data: Data,
    model: Model = None,
    untuned: AsItIs = False,
    encoder: Checkpoint = None,
    acts: Acts = None,
    hypothesis: Annotated[str | None, Option(help="For dialogues that have none of their own.")] = None,
    out: Predictions = Path("predictions.json"),
    device: Device = "auto",
) -> None:
    """Judge a file of dialogues."""
    require_models()
    from conceptpath.tasks.dialogue.reader import read_dialogues
    from conceptpath.tasks.entailment.runs import write_predictions

    dialogues = read_dialogues(data, False, acts, hypothesis)
    _, verdicts = _judged(dialogues, acts, model, untuned, encoder, device)
    write_predictions(out, dialogues, verdicts)
    echo(f"Wrote {len(verdicts):,} predictions to {out}: {sum(v.entailed for v in verdicts):,} entailed.")


def _judged(
    dialogues: list["Dialogue"], acts: Path | None, model: Path | None, untuned: bool, encoder: str | None, device: str
) -> "tuple[Task[Dialogue, Entailment], list[Entailment]]":
    from conceptpath.tasks.dialogue.task import DialogueTask

    if acts and not (model or untuned or encoder):
        say("The ready model reads no acts, so the untuned checkpoint answers.")
        untuned = True
    return judged(DialogueTask(acts="words" if acts else None), model, encoder, device, dialogues, untuned)


def _describe(verdict: "Entailment") -> Iterator[str]:
    word = "Entailed" if verdict.entailed else "Not entailed"
    yield f"{word}: the chance of entailment is {verdict.probability:.0%}."
    for number, turn in enumerate(verdict.turns):
        yield f"{number + 1:>4}  {turn.speaker}: {turn.text}{'  (a correction)' * (number == verdict.corrected_in)}"
    yield from (f"Taken back: {sentence}" for sentence in verdict.withdrawn)
    yield from (f"Skipped: {line}" for line in verdict.skipped)
