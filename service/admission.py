"""Who is let in, and how many at once."""

import re
from collections.abc import Iterable
from hmac import compare_digest

from starlette.types import ASGIApp, Receive, Scope, Send

from conceptpath.base.errors import BodyTooLarge, ConceptPathError, InvalidRequest, QueueFull, Unauthorized
from conceptpath.client.requests import MAX_BODY_BYTES
from conceptpath.service.responses import failure

MAX_IN_FLIGHT = 512
TOO_LARGE = BodyTooLarge(f"The body is larger than {MAX_BODY_BYTES:,} bytes. Send it in parts.")
OPEN_ROUTES = frozenset({"/health", "/ready", "/", "/docs", "/openapi.json"})
OPEN_FOLDERS = ("/explorer/", "/swagger/")


class Admission:
    def __init__(self, app: ASGIApp, key: str | None, local_only: bool) -> None:
        """`local_only` refuses public host names: a web page could point its own at loopback, and read the graph."""
        self._app, self._key, self._local_only = app, key and key.encode(), local_only and not key
        self._in_flight = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in OPEN_ROUTES or scope["path"].startswith(OPEN_FOLDERS):
            return await self._app(scope, receive, send)
        if error := self._refusal(dict(scope["headers"])):
            return await failure(error)(scope, receive, send)
        self._in_flight += 1
        try:
            await self._app(scope, receive, send)
        finally:
            self._in_flight -= 1

    def _refusal(self, headers: dict[bytes, bytes]) -> ConceptPathError | None:
        if self._key:
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            offered = (token.strip() if scheme.lower() == b"bearer" else b"", headers.get(b"x-api-key", b""))
            if not any(compare_digest(key, self._key) for key in offered):
                return Unauthorized("This service needs its API key, as `Authorization: Bearer KEY`.")
        if self._local_only and not _is_local(headers.get(b"host", b"")):
            return Unauthorized("To be reached under this name, the service needs CONCEPTPATH_API_KEY or --no-auth.")
        # Starlette's limit would refuse this one in plain text, not in the shape of every other error.
        if int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
            return TOO_LARGE
        if self._in_flight >= MAX_IN_FLIGHT:
            return QueueFull(f"{MAX_IN_FLIGHT} requests are being answered. Try again shortly.")
        return None


def checked_origins(texts: Iterable[str]) -> list[str]:
    """Each as browsers send it. Any other spelling would never match, and nothing would say why."""
    origins = [origin.lower().rstrip("/") for text in texts for origin in text.replace(",", " ").split()]
    for origin in origins:
        if not re.fullmatch(r"\*|[a-z][a-z+-]*://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:\d+)?", origin):
            raise InvalidRequest(f"--allow-origin takes * or an origin such as https://example.org, not {origin!r}.")
    return [re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin) for origin in origins]


def _is_local(host: bytes) -> bool:
    """An address, or a name that no public DNS has."""
    name = host.lower().partition(b":")[0].rstrip(b".")
    return b"." not in name or name.endswith(b".localhost") or name.replace(b".", b"").isdigit()
