"""What the readers of dialogues and stories share. Nothing here needs PyTorch."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from conceptpath.base.errors import BadRecord, quoted
from conceptpath.base.validation import checked

YES_OR_NO = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


def read_label(value: object, words: Mapping[str, bool], required: bool) -> bool | None:
    if value is None or value == "":
        if required:
            raise BadRecord("there is no label, which training and evaluation need.")
        return None
    if (label := {**YES_OR_NO, **words}.get(str(value).strip().casefold().removesuffix(".0"))) is None:
        raise BadRecord(f"the label {quoted(value)} is unknown. Use 1 or 0.")
    return label


def within_limits[Model: BaseModel](model: type[Model], **fields: Any) -> Model:
    """A file's records have the limits of a request."""
    return checked(model, BadRecord, **fields)
