"""Checking what is sent or read against a model of its fields."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from conceptpath.base.errors import InvalidRequest

NOT_BLANK = r"\S"


class Fields(BaseModel):
    model_config = ConfigDict(extra="forbid")


def invalid(errors: Sequence[Mapping[str, Any]], kind: type[InvalidRequest] = InvalidRequest) -> InvalidRequest:
    def cause(error: Mapping[str, Any]) -> str:
        place = ".".join(str(part) for part in error["loc"] if part not in ("body", "query"))
        blank = error.get("ctx", {}).get("pattern") == NOT_BLANK
        return f"{place or 'body'}: {'the text is empty' if blank else error['msg']}"

    return kind(f"{'; '.join(map(cause, errors[:3]))}.")


def checked[Model: BaseModel](
    model: type[Model], kind: type[InvalidRequest] = InvalidRequest, /, **fields: Any
) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise invalid(error.errors(), kind) from None
