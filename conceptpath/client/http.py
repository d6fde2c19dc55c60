"""The HTTP client."""

import os
from typing import Any, cast
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, ValidationError

from conceptpath.base.collector import uncollected
from conceptpath.base.errors import InvalidRequest, ServiceUnreachable, first_line
from conceptpath.client import models
from conceptpath.client.knowledge import Knowledge
from conceptpath.client.requests import Query, checked_key


class Client(Knowledge):
    """A ConceptPath service. Failures are raised as subclasses of `ConceptPathError`."""

    def __init__(self, url: str = "http://127.0.0.1:8000", *, api_key: str | None = None, timeout: float = 300) -> None:
        """The key defaults to CONCEPTPATH_API_KEY."""
        key = os.environ.get("CONCEPTPATH_API_KEY", "") if api_key is None else api_key
        headers = {b"Authorization": f"Bearer {checked_key(key)}".encode()} if key else {}
        try:
            self._http = httpx2.Client(base_url=url, headers=headers, timeout=httpx2.Timeout(timeout, connect=5))
        except httpx2.InvalidURL as error:
            raise InvalidRequest(f"The service's URL is malformed: {first_line(error)}.") from None
        if self._http.base_url.scheme not in ("http", "https"):
            raise InvalidRequest("The service's URL has to start with http:// or https://.")

    def close(self) -> None:
        self._http.close()

    def respond[Reply: BaseModel](self, query: Query[Reply]) -> Reply:
        method, route = query.route.split()
        fields = query.model_dump(exclude_defaults=True)
        if "{text}" in route:
            # Dots too, or `..` would be resolved as part of the URL.
            route = route.format(text=quote(fields.pop("text"), safe="").replace(".", "%2E"))
        request: dict[str, Any] = {"params" if method == "GET" else "json": fields}
        url = self._http.base_url.copy_with(userinfo=b"")
        try:
            response = self._http.request(method, route, **request)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise ServiceUnreachable(f"{url} did not answer ({first_line(error)}). Is the service running?") from error
        try:
            if response.is_success:
                with uncollected():
                    return cast(Reply, query.reply.model_validate_json(response.content))
            failure = models.Failure.model_validate_json(response.content)
        except ValidationError:
            raise ServiceUnreachable(f"{url} answered {response.status_code}, but not as ConceptPath does.") from None
        raise failure.exception()
