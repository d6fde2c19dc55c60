"""What the readers of dialogues and stories share. Nothing here needs PyTorch."""

from collections.abc import Mapping
from typing import Any

from conceptpath.base.errors import BadRecord, InvalidRequest
from conceptpath.client.requests import Model, checked

YES_OR_NO = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


def read_label(value: object, words: Mapping[str, bool], required: bool) -> bool | None:
    if value is None or value == "":
        if required:
            raise BadRecord("there is no label, which training and evaluation need.")
        return None
    if (label := {**YES_OR_NO, **words}.get(str(value).strip().casefold().removesuffix(".0"))) is None:
        raise BadRecord(f"the label {value!r} is unknown. Use 1 or 0.")
    return label


def within_limits(model: type[Model], **fields: Any) -> Model:
    """A file's records have the limits of a request."""
    try:
        return checked(model, **fields)
    except InvalidRequest as error:
        raise BadRecord(error.message) from None
