"""Making answers in bulk, from values that the engine made itself and that need no checking."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel


def assembler[Model: BaseModel](model: type[Model]) -> Callable[[dict[str, Any]], Model]:
    """As `model_construct`, which is slower than validating. It keeps the dict, which has every field in order."""
    new, names = object.__new__, set(model.model_fields)
    set_values, set_names, set_extra, set_private = (
        vars(BaseModel)[slot].__set__
        for slot in ("__dict__", "__pydantic_fields_set__", "__pydantic_extra__", "__pydantic_private__")
    )

    def assemble(values: dict[str, Any]) -> Model:
        made = new(model)
        set_values(made, values)
        # Shared, since assigning to a field adds nothing to a full set.
        set_names(made, names)
        set_extra(made, None)
        set_private(made, None)
        return made

    return assemble
