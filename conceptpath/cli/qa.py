"""`conceptpath qa`"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer, echo

from conceptpath.base.extras import require_models
from conceptpath.cli.options import Device, Json, ServiceUrl, open_knowledge
from conceptpath.cli.tuning import AdapterOut, AsItIs, Checkpoint, Model, Out, say, with_tuning
from conceptpath.models.recipe import Recipe
from conceptpath.tasks.defaults import ADAPTER_RECIPE, DEFAULT_KNOWLEDGE

if TYPE_CHECKING:
    from conceptpath.base.questions import Question
    from conceptpath.client.tasks import Answer
    from conceptpath.models.tuning import Tuning
    from conceptpath.tasks.qa.fetching import Fetcher

app = Typer(help="Answer multiple-choice questions with knowledge.", no_args_is_help=True, rich_markup_mode=None)

Data = Annotated[Path, Option(help="Questions: JSON Lines, Parquet or CSV.")]


@app.command()
@with_tuning(Recipe())
def train(
    tuning: "Tuning",
    train: Data,
    out: Out,
    dev: Annotated[Path | None, Option(help="Questions to report the accuracy on. They decide nothing.")] = None,
    service: ServiceUrl = None,
    knowledge: Annotated[
        str, Option(help="none, or any of triple, gloss, static, generated and paths (the last two).")
    ] = DEFAULT_KNOWLEDGE,
    explanations: Annotated[Path | None, Option(help="CoS-E's JSON Lines, to learn from in training only.")] = None,
) -> None:
    """Tune an encoder on questions. Run the same command again to resume a stopped run."""
    from conceptpath.tasks.qa.settings import parse_knowledge
    from conceptpath.tasks.qa.train import train_qa

    with _fetcher(service) as fetcher:
        train_qa(tuning, fetcher, parse_knowledge(knowledge), train, dev, explanations, out)


@app.command()
@with_tuning(ADAPTER_RECIPE)
def train_adapter(
    tuning: "Tuning",
    train: Annotated[list[Path], Option(help="Questions. Repeat it to mix files.")],
    out: AdapterOut,
    service: ServiceUrl = None,
    start: Annotated[
        Path | None, Option(help="An adapter to go on from. --fraction then takes from the other end of the data.")
    ] = None,
) -> None:
    """Make a model as the ready one was made: with triples, part of them hidden, and the everyday questions."""
    from conceptpath.tasks.qa import adapting

    with _fetcher(service) as fetcher:
        adapting.train_adapter(tuning, fetcher, train, out, start)


@app.command()
def evaluate(
    data: Data,
    model: Model = None,
    untuned: AsItIs = False,
    encoder: Checkpoint = None,
    service: ServiceUrl = None,
    out: Annotated[Path | None, Option(help="Write each question's scores and evidence here, as JSON Lines.")] = None,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Measure a model's accuracy."""
    require_models()
    from conceptpath.base.questions import read_questions
    from conceptpath.tasks.qa.results import evaluation_of, write_scores

    questions = read_questions(data, answered=True)
    answers = _answers(model, untuned, encoder, device, service, questions, data)
    if out:
        write_scores(out, questions, answers)
    result = evaluation_of(questions, answers)
    baseline = f"Always giving the commonest answer scores {result.majority_accuracy:.1%}."
    echo(result.model_dump_json(indent=2) if json else f"Accuracy: {result}. {baseline}")


@app.command()
def predict(
    data: Data,
    model: Model = None,
    untuned: AsItIs = False,
    encoder: Checkpoint = None,
    service: ServiceUrl = None,
    out: Annotated[Path, Option(help="Where to write the id,label lines.")] = Path("predictions.csv"),
    device: Device = "auto",
) -> None:
    """Answer a file of questions, in the leaderboard's form."""
    require_models()
    from conceptpath.base.questions import read_questions
    from conceptpath.tasks.qa.results import write_predictions

    questions = read_questions(data)
    write_predictions(out, questions, _answers(model, untuned, encoder, device, service, questions, data))
    echo(f"Wrote {len(questions):,} predictions to {out}.")


@app.command()
def ask(
    question: str,
    choices: Annotated[list[str], Argument(help="Two or more.")],
    model: Model = None,
    untuned: AsItIs = False,
    encoder: Checkpoint = None,
    concept: Annotated[str | None, Option(help="What the question is about. [default: found in its text]")] = None,
    service: ServiceUrl = None,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Answer one question, and show the evidence."""
    require_models()
    from conceptpath.base.questions import question_of

    asked = question_of({"question": question, "choices": choices, "question_concept": concept})
    [answer] = _answers(model, untuned, encoder, device, service, [asked], None)
    echo(answer.model_dump_json(indent=2) if json else "\n".join(_describe(answer)))


@app.command()
def compare(first: Path, second: Path, json: Json = False) -> None:
    """The paired test between two files from `qa evaluate --out`."""
    require_models()
    from conceptpath.tasks.qa.results import compare_files

    result = compare_files(first, second)
    lines = [
        f"{first}: {result.first}",
        f"{second}: {result.second}",
        f"The second gains {result.only_second:,} questions and loses {result.only_first:,}: "
        f"{100 * result.difference:+.1f} points, p = {result.p_value:.2g} (McNemar's exact test).",
    ]
    echo(result.model_dump_json(indent=2) if json else "\n".join(lines))


@app.command()
def baseline(data: Data, service: ServiceUrl = None, json: Json = False) -> None:
    """The accuracy of guessing among the choices that have a direct edge, with no model."""
    require_models()
    from conceptpath.base.questions import read_questions
    from conceptpath.tasks.qa.results import direct_edge_accuracy

    questions = read_questions(data, answered=True)
    with _fetcher(service) as fetcher:
        result = direct_edge_accuracy(questions, fetcher.fetch(questions, ["triple"]).facts)
    echo(result.model_dump_json(indent=2) if json else f"Expected accuracy: {result}.")


@contextmanager
def _fetcher(url: str | None, cached: bool = True, model: Path | None = None) -> Iterator["Fetcher"]:
    from conceptpath.base.settings import Settings
    from conceptpath.tasks.qa.fetching import Fetcher

    with open_knowledge(url, qa_model=model) as knowledge:
        yield Fetcher(knowledge, Settings().home / "knowledge", say) if cached else Fetcher(knowledge)


def _answers(
    saved: Path | None,
    untuned: bool,
    encoder: str | None,
    device: str,
    url: str | None,
    questions: Sequence["Question"],
    file: Path | None,
) -> list["Answer"]:
    from conceptpath.base.settings import Settings
    from conceptpath.models.encoder import Encoder
    from conceptpath.tasks.adapters import model_to_load, shared_encoders
    from conceptpath.tasks.qa.answering import answer_questions
    from conceptpath.tasks.qa.model import QaModel

    if isinstance(chosen := model_to_load("qa", saved, encoder, untuned), Path):
        model = QaModel.load(chosen, device, shared_encoders(Settings().home))
    else:
        model = QaModel.untuned(Encoder(chosen, device))
    with _fetcher(url, bool(file), saved) as fetcher:
        return answer_questions(model, fetcher, questions, file)


def _describe(answer: "Answer") -> Iterator[str]:
    for choice in sorted(answer.choices, key=lambda choice: -choice.score):
        yield f"{choice.probability:6.1%}  {choice.text}"
        lines = []
        if known := choice.evidence:
            lines += [known.triple and known.triple.text]
            lines += [known.question_gloss and f"{known.question_concept}: {known.question_gloss}"]
            lines += [known.answer_gloss and f"{known.answer_concept}: {known.answer_gloss}"]
        lines += [f"{p.text} ({p.source}{'' if p.in_graph else ', not on record'})" for p in choice.paths[:3]]
        yield from (f"          {line}" for line in lines if line)
