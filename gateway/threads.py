"""Runs blocking work off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections

from core import handling
from gateway import pool

T = TypeVar("T")


class Threads:
    """A thread holds at most one pooled connection. Keeping it saves taking it for each call."""

    def __init__(self, count: int, name: str, *, keep_connections: bool = False) -> None:
        self._keeps = keep_connections
        self._executor = ThreadPoolExecutor(count, name)

    def run(self, work: Callable[..., T], *args: Any) -> asyncio.Future[T]:
        loop, handled = asyncio.get_running_loop(), handling.current.get()
        return loop.run_in_executor(self._executor, self._tidily, work, args, handled)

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
