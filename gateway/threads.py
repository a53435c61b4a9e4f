"""Runs blocking work off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections

from core import handling
from core.errors import Unavailable
from gateway import pool

T = TypeVar("T")

QUEUE_SECONDS = 20


class Threads:
    """A thread holds at most one pooled connection. Keeping it saves taking it for each call."""

    def __init__(self, count: int, name: str, *, keep_connections: bool = False) -> None:
        self._keeps = keep_connections
        self._executor = ThreadPoolExecutor(count, name)

    def run(self, work: Callable[..., T], *args: Any) -> asyncio.Future[T]:
        return asyncio.wrap_future(self._submit(work, args))

    async def run_or_refuse(self, work: Callable[..., T], *args: Any) -> T:
        """Work that has not begun after `QUEUE_SECONDS` never does."""
        queued, loop = self._submit(work, args), asyncio.get_running_loop()
        timer = loop.call_later(QUEUE_SECONDS, queued.cancel)
        try:
            return await asyncio.wrap_future(queued)
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise Unavailable("The server is too busy to begin this. Try again shortly.") from None
        finally:
            timer.cancel()

    def _submit(self, work: Callable[..., T], args: tuple[Any, ...]) -> Future[T]:
        return self._executor.submit(self._tidily, work, args, handling.current.get())

    def _tidily(
        self, work: Callable[..., T], args: tuple[Any, ...], handled: handling.Handling | None
    ) -> T:
        handling.current.set(handled)
        database = connections[DEFAULT_DB_ALIAS]
        if database.connection is not None and not pool.is_ready(database.connection):
            database.close()
        try:
            return work(*args)
        finally:
            if not self._keeps:
                database.close()
