"""Checking what is sent or read against a model of its fields, and saying in plain words what is wrong."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from conceptpath.base.errors import InvalidRequest, quoted

MAX_LENGTH = 200
"""Of a concept's name."""
NOT_BLANK = r"\S"
MOST_CAUSES = 3

Fault = Mapping[str, Any]
"""One of pydantic's errors."""

# What pydantic puts in an error's place besides fields and positions: the branches of a union.
_BRANCH = re.compile(r"[\w-]*\[.*\]|constrained-\w+|str|int|float|bool")
_KINDS = {
    "text": "string_type",
    "a whole number": "int_type int_parsing int_from_float",
    "a number": "float_type float_parsing",
    "a finite number": "finite_number",
    "true or false": "bool_type bool_parsing",
    "a list": "list_type tuple_type set_type is_instance_of",
    "an object": "dict_type model_type model_attributes_type",
}
_EXPECTED = {fault: kind for kind, faults in _KINDS.items() for fault in faults.split()}
_BOUNDS = {"ge": "at least", "gt": "more than", "le": "at most", "lt": "less than"}
_BOUNDS |= {"min_length": "at least", "max_length": "at most"}
_CAUSES = {
    "missing": "this is required",
    "extra_forbidden": "there is no such field",
    "string_unicode": "the text is not valid Unicode",
    "int_parsing_size": "the number is too large",
}


class Fields(BaseModel):
    model_config = ConfigDict(extra="forbid")


def invalid(errors: Sequence[Fault], kind: type[InvalidRequest] = InvalidRequest) -> InvalidRequest:
    by_place: dict[tuple[str, ...], list[Fault]] = {}
    for fault in errors:
        by_place.setdefault(_place(fault), []).append(fault)
    # A list with a bad item is a list, so that it is not text is beside the point.
    outer = {place[:length] for place in by_place for length in range(1, len(place))}
    places = [place for place in by_place if place not in outer]
    causes = [": ".join(filter(None, [", ".join(at), _cause(by_place[at])])) for at in places[:MOST_CAUSES]]
    more = [f"and {len(places) - MOST_CAUSES:,} more"] if len(places) > MOST_CAUSES else []
    return kind(f"{'; '.join(causes + more)}.")


def checked[Model: BaseModel](
    model: type[Model], kind: type[InvalidRequest] = InvalidRequest, /, **fields: Any
) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise invalid(error.errors(), kind) from None


def _place(fault: Fault) -> tuple[str, ...]:
    parts = [*fault["loc"]]
    unknown = [str(parts.pop())[:40]] if fault["type"] == "extra_forbidden" else []
    if fault["type"] == "json_invalid" or (parts == ["body"] and not unknown and fault["type"] != "value_error"):
        return ("body",)
    parts = parts[1:] if parts[:1] in (["body"], ["query"]) else parts
    named = (f"item {part + 1:,}" if isinstance(part, int) else part for part in parts)
    return (*(part[:40] for part in named if not _BRANCH.fullmatch(part)), *unknown)


def _cause(faults: Sequence[Fault]) -> str:
    """Of one place, which has a fault for each branch if it is a union."""
    if fault := next((fault for fault in faults if fault["type"] not in _EXPECTED), None):
        return _in_words(fault)
    if isinstance(given := faults[0].get("input"), bytes) and faults[0]["loc"] == ("body",):
        return "send JSON, with the header `Content-Type: application/json`"
    return f"expected {' or '.join(dict.fromkeys(_EXPECTED[fault['type']] for fault in faults))}, found {quoted(given)}"


def _in_words(fault: Fault) -> str:
    kind, given, facts = fault["type"], fault.get("input"), fault.get("ctx", {})
    if facts.get("pattern") == NOT_BLANK or (kind == "string_too_short" and not given):
        return "the text is empty"
    if name := next((name for name in _BOUNDS if name in facts), None):
        bound = f"{_BOUNDS[name]} {facts[name]:,}".removesuffix(".0")
        if not name.endswith("length"):
            return f"expected {bound}, found {str(given)[:40]}"
        unit, count = ("character", len(given or "")) if isinstance(given, str) else ("item", facts["actual_length"])
        return f"expected {bound} {unit}{'s' * (facts[name] != 1)}, found {'more' if count is None else f'{count:,}'}"
    match kind:
        case "literal_error" | "enum":
            return f"expected {facts['expected']}, found {quoted(given)}"
        case "value_error":
            return str(facts["error"]).rstrip(".")
        case "json_invalid" if isinstance(at := fault["loc"][-1], int):
            return f"this is not valid JSON, from character {at + 1:,} on"
    return _CAUSES.get(kind) or str(fault["msg"])
