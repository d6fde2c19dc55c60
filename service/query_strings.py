"""A model from a query string. FastAPI's own way takes longer than a path search does."""

from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qs

from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.requests import Request

from conceptpath.base.validation import checked
from conceptpath.client.requests import RelationChoice

LISTS = frozenset(name for name, field in RelationChoice.model_fields.items() if field.default == [])


class SelfParsingRoute(APIRoute):
    """For an endpoint that takes the request and gives a response, with nothing to inject or convert."""

    def get_route_handler(self) -> Callable[..., Any]:
        return self.endpoint


def parsed[Model: BaseModel](model: type[Model], request: Request) -> Model:
    given = parse_qs(request.scope["query_string"].decode(errors="replace"), keep_blank_values=True)
    return checked(model, **{name: values if name in LISTS else values[-1] for name, values in given.items()})


def documented(model: type[BaseModel]) -> dict[str, Any]:
    schema = model.model_json_schema()
    parameters = [
        {"name": name, "in": "query", "required": name in schema.get("required", ()), "schema": field}
        | ({"description": field["description"]} if "description" in field else {})
        for name, field in schema["properties"].items()
    ]
    return {"parameters": parameters}
