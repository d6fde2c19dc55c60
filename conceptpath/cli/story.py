"""`conceptpath story`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer, echo

from conceptpath.base.extras import require_models
from conceptpath.cli.entailment import Folds, Predictions, Untuned, judged, show_metrics
from conceptpath.cli.options import Device, Json
from conceptpath.cli.tuning import AdapterOut, AsItIs, Checkpoint, Model, Out, with_tuning
from conceptpath.tasks.defaults import STORY_ADAPTER_RECIPE, STORY_RECIPE

if TYPE_CHECKING:
    from conceptpath.models.tuning import Tuning

app = Typer(help="Is a story plausible, and if not, where does it break?", no_args_is_help=True, rich_markup_mode=None)

Data = Annotated[Path, Option(help="Stories: records, a table, or plain text with one story per paragraph.")]
Negatives = Annotated[
    Literal["swap", "replace"] | None, Option(help="Also learn from plausible stories with altered sentences.")
]


@app.command()
@with_tuning(STORY_RECIPE)
def train(tuning: "Tuning", data: Data, out: Out, negatives: Negatives = None) -> None:
    """Tune an encoder on stories. Run the same command again to resume a stopped run."""
    from conceptpath.tasks.entailment import runs
    from conceptpath.tasks.story.reader import read_stories
    from conceptpath.tasks.story.task import StoryTask

    runs.train(tuning, StoryTask(negatives=negatives), read_stories(data, True), out)


@app.command()
@with_tuning(STORY_ADAPTER_RECIPE)
def train_adapter(tuning: "Tuning", data: Data, out: AdapterOut) -> None:
    """Make a model as the ready one was made: from the everyday stories, and four fifths of --data."""
    from conceptpath.tasks.story import adapting
    from conceptpath.tasks.story.reader import read_stories

    adapting.train_adapter(tuning, read_stories(data, True), out)


@app.command()
@with_tuning(STORY_RECIPE)
def cross_validate(
    tuning: "Tuning",
    data: Data,
    folds: Folds = 5,
    untuned: Untuned = False,
    negatives: Negatives = None,
    json: Json = False,
) -> None:
    """Train and test on folds that keep each story's variants together."""
    from conceptpath.tasks.entailment import runs
    from conceptpath.tasks.story.reader import read_stories
    from conceptpath.tasks.story.task import StoryTask

    figures = runs.cross_validate(tuning, StoryTask(negatives=negatives), read_stories(data, True), folds, untuned)
    if tuning.leads:
        show_metrics(figures, json)


@app.command()
def evaluate(
    data: Data,
    model: Model = None,
    untuned: AsItIs = False,
    encoder: Checkpoint = None,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Measure a model's accuracy and breakpoint F1."""
    require_models()
    from conceptpath.tasks.entailment.runs import metrics
    from conceptpath.tasks.story.reader import read_stories
    from conceptpath.tasks.story.task import StoryTask

    stories = read_stories(data, True)
    task, verdicts = judged(StoryTask(), model, encoder, device, stories, untuned)
    show_metrics(metrics(task, stories, verdicts), json)


@app.command()
def ask(
    story: Annotated[str, Argument(help="Its text.")],
    model: Model = None,
    untuned: AsItIs = False,
    encoder: Checkpoint = None,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Judge one story, and show each sentence's chance of a conflict."""
    require_models()
    from conceptpath.tasks.story.reader import story_of

    asked = story_of(story)
    from conceptpath.tasks.story.task import StoryTask

    _, [verdict] = judged(StoryTask(), model, encoder, device, [asked], untuned)
    if json:
        echo(verdict.model_dump_json(indent=2))
        return
    outcome = "Plausible" if verdict.plausible else f"Implausible: it breaks at sentence {verdict.breakpoint + 1}"
    echo(f"{outcome}. The chance that it is plausible is {verdict.probability:.0%}.")
    for number, sentence in enumerate(verdict.sentences, 1):
        echo(f"{number:>3}  {sentence.conflict:>4.0%}  {sentence.text}")


@app.command()
def predict(
    data: Data,
    model: Model = None,
    untuned: AsItIs = False,
    encoder: Checkpoint = None,
    out: Predictions = Path("predictions.json"),
    device: Device = "auto",
) -> None:
    """Judge a file of stories."""
    require_models()
    from conceptpath.tasks.entailment.runs import write_predictions
    from conceptpath.tasks.story.reader import read_stories
    from conceptpath.tasks.story.task import StoryTask

    stories = read_stories(data, False)
    _, verdicts = judged(StoryTask(), model, encoder, device, stories, untuned)
    write_predictions(out, stories, verdicts)
    echo(f"Wrote {len(verdicts):,} predictions to {out}: {sum(v.plausible for v in verdicts):,} plausible.")


@app.command()
def everyday(
    split: Literal["training", "calibration", "test"] = "test",
    out: Annotated[Path, Option(help="Where to write them, as JSON.")] = Path("everyday.json"),
) -> None:
    """Write out the model-written everyday stories, with their labels."""
    from conceptpath.tasks.story.everyday import write_everyday

    echo(f"Wrote {write_everyday(split, out):,} stories to {out}.")
