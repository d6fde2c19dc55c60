"""Waiting for work without holding a thread, and dropping it when the client hangs up."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from concurrent.futures import CancelledError, Executor, Future
from contextlib import asynccontextmanager
from contextvars import Context
from typing import Any

from starlette.requests import ClientDisconnect, Request

from conceptpath.models.slices import before_slice

CHECK_SECONDS = 0.1


async def done(request: Request, futures: Iterable[Future[Any]], check: Callable[[], None] | None = None) -> None:
    """`check` is called now and then, and may end the wait by raising."""
    if waiting := {future for future in futures if not future.done()}:
        try:
            await while_connected(
                request, asyncio.gather(*map(asyncio.wrap_future, waiting), return_exceptions=True), check
            )
        finally:
            for future in waiting:
                future.cancel()


async def on_thread[Result](
    request: Request, threads: Executor, work: Callable[[], Result], check: Callable[[], None] | None = None
) -> Result:
    """If the client hangs up, the work does not start, or stops where it next gives way."""
    is_wanted = True

    def go_on(_: float) -> None:
        if not is_wanted:
            raise CancelledError

    (context := Context()).run(before_slice.set, go_on)
    try:
        await done(request, [answer := threads.submit(context.run, work)], check)
    finally:
        is_wanted = False
    return answer.result()


async def while_connected(request: Request, work: Awaitable[Any], check: Callable[[], None] | None = None) -> None:
    tasks = working, hung_up = asyncio.ensure_future(work), asyncio.ensure_future(_hang_up(request))
    try:
        while not working.done():
            await asyncio.wait(tasks, timeout=CHECK_SECONDS if check else None, return_when=asyncio.FIRST_COMPLETED)
            if hung_up.done():
                raise ClientDisconnect
            if check and not working.done():
                check()
    finally:
        for task in tasks:
            task.cancel()
            # A cancelled `gather` ends with an exception, which is logged unless something looks at it.
            task.add_done_callback(lambda ended: ended.cancelled() or ended.exception())


async def _hang_up(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


class Budget:
    """A bound on what the requests in flight hold together. One that does not fit waits, and smaller ones pass it."""

    def __init__(self, total: int) -> None:
        self._left, self._freed = total, asyncio.Event()

    @asynccontextmanager
    async def spending(self, request: Request, cost: int) -> AsyncIterator[None]:
        while cost > self._left:
            self._freed.clear()
            await while_connected(request, self._freed.wait())
        self._left -= cost
        try:
            yield
        finally:
            self._left += cost
            self._freed.set()
