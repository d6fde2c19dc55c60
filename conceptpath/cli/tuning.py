"""The options that every command that tunes a task's model takes."""

from collections.abc import Callable
from dataclasses import fields
from functools import partial, wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Option, echo

from conceptpath.base.extras import require_models
from conceptpath.cli.options import Device
from conceptpath.models.recipe import Recipe

OPTIONS = {
    "encoder": Annotated[str, Option(help="A Hugging Face encoder: a hub name or a folder.")],
    "epochs": Annotated[float, Option(min=0.001, max=1000)],
    "batch_size": Annotated[int, Option(min=1, help="Examples per step and process.")],
    "learning_rate": Annotated[float | None, Option(min=1e-12, help="[default: 5e-4, or 3e-5 with --full]")],
    "full": Annotated[bool, Option("--full", help="Tune every weight but the embeddings, instead of an adapter.")],
    "seed": Annotated[int, Option(min=0, max=2**31)],
    "fraction": Annotated[float, Option(min=0, max=1, help="Use this share of the data, the same for every seed.")],
    "device": Device,
}
Out = Annotated[Path, Option(help="The folder to save the model in.")]
AdapterOut = Annotated[Path, Option(help="The .safetensors file to save it in.")]
Model = Annotated[
    Path | None, Option(help="A folder from `train`, or a file from `train-adapter`. [default: the ready model]")
]
AsItIs = Annotated[bool, Option("--untuned", help="Use the ready model's checkpoint as it is, to compare.")]
Checkpoint = Annotated[str | None, Option(help="Use this entailment checkpoint as it is.")]
say = partial(echo, err=True)


def with_tuning(defaults: Recipe) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command a `Tuning` as its first argument, and its users the options to make one."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**given: Any) -> None:
            require_models()
            from conceptpath.base.settings import Settings
            from conceptpath.models.tuning import Tuning

            recipe = Recipe(**{field.name: given.pop(field.name) for field in fields(Recipe)})
            command(Tuning(recipe, Settings().home / "checkpoints", say), **given)

        parameters = list(signature(command).parameters.values())[1:] + [
            Parameter(name, Parameter.KEYWORD_ONLY, default=getattr(defaults, name), annotation=option)
            for name, option in OPTIONS.items()
        ]
        run.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
