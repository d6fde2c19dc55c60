"""Refuses an oversized body without reading it all, whether or not its length is declared."""

from collections import deque

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from conceptpath.base.errors import BodyTooLarge
from conceptpath.service.responses import failure


class BodyLimit:
    def __init__(self, app: ASGIApp, limit: int) -> None:
        self._app, self._limit = app, limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self._app(scope, receive, send)
        declared, size = int(Headers(scope=scope).get("content-length", 0)), 0
        messages: deque[Message] = deque()
        while max(declared, size) <= self._limit and (not messages or messages[-1].get("more_body")):
            messages.append(await receive())
            size += len(messages[-1].get("body", b""))
        if max(declared, size) > self._limit:
            error = BodyTooLarge(f"The body is larger than {self._limit:,} bytes. Send it in parts.")
            return await failure(error)(scope, receive, send)

        async def replay() -> Message:
            return messages.popleft() if messages else await receive()

        return await self._app(scope, replay, send)
