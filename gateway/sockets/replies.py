"""Runs chat's turns apart from any socket, and tells whoever follows their conversations."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.postgresql.base import DatabaseWrapper

from agents_app.chat.loop import run_turn
from agents_app.chat.shapes import Emit, Event
from core import limits
from core.caller import Caller
from core.errors import RateLimited, Unavailable, trace
from gateway import pool

logger = logging.getLogger(__name__)

WIND_DOWN_SECONDS = 2


def group(conversation: str) -> str:
    return f"chat.{conversation}"


async def _publish(event: Event) -> None:
    kind = "chat.delta" if event["type"] == "delta" else "chat.event"
    await get_channel_layer().group_send(
        group(event["conversation"]), {"type": kind, "event": event}
    )


def emitter() -> Emit:
    """For other threads to publish through the running loop, in order and without waiting."""
    loop = asyncio.get_running_loop()

    def emit(event: Event) -> None:
        if not loop.is_closed():
            asyncio.run_coroutine_threadsafe(_publish(event), loop)

    return emit


def announce(event: Event) -> None:
    """For a thread of any process, with or without a loop."""
    async_to_sync(_publish)(event)


@cache
def _share() -> threading.Semaphore:
    return threading.Semaphore(pool.shares().turns)


class _SharedConnection(DatabaseWrapper):
    """Many turns wait for the model at once. Between waits, they queue for a few connections."""

    _holds = False

    def get_new_connection(self, conn_params: Any) -> Any:
        self._holds = self._holds or _share().acquire()
        try:
            return super().get_new_connection(conn_params)
        except BaseException:
            self._give_back()
            raise

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._give_back()

    def _give_back(self) -> None:
        if self._holds:
            self._holds = False
            _share().release()


@dataclass(eq=False)
class Slot:
    """The right to one thread."""

    user_id: int | None
    stop: threading.Event = field(default_factory=threading.Event)
    is_started: bool = False

    def start(self, turn: str, build_caller: Callable[[], Caller], emit: Emit) -> None:
        arguments = (turn, build_caller, emit)
        # A daemon, so that a slow tool cannot keep the process from ending.
        threading.Thread(target=self._run, args=arguments, name="turn", daemon=True).start()
        self.is_started = True

    def _run(self, turn: str, build_caller: Callable[[], Caller], emit: Emit) -> None:
        database = _SharedConnection(connections.settings[DEFAULT_DB_ALIAS], DEFAULT_DB_ALIAS)
        connections[DEFAULT_DB_ALIAS] = database
        try:
            run_turn(turn, build_caller=build_caller, emit=emit, should_stop=self.stop.is_set)
        except Exception as error:
            logger.error("A chat turn could not run.\n%s", trace(error))
        finally:
            _slots.discard(self)
            database.close()


_slots: set[Slot] = set()


@contextmanager
def reserved(user_id: int | None) -> Iterator[Slot]:
    """Taken before a message is kept, so that none is kept that cannot be answered."""
    taken = _slots.copy()
    if sum(each.user_id == user_id for each in taken) >= limits.CHAT_ACCOUNT_REPLIES:
        raise RateLimited(
            f"An account may have {limits.CHAT_ACCOUNT_REPLIES} replies under way. Wait for one.",
            retry_after=1,
        )
    if len(taken) >= limits.CHAT_REPLIES:
        raise Unavailable("The server is writing as many replies as it can. Try again shortly.")
    slot = Slot(user_id)
    _slots.add(slot)
    try:
        yield slot
    finally:
        if not slot.is_started:
            _slots.discard(slot)


async def wind_down() -> None:
    """Lets running turns mark themselves interrupted. Any that is too slow loses its lease."""
    for slot in _slots.copy():
        slot.stop.set()
    deadline = time.monotonic() + WIND_DOWN_SECONDS
    while _slots and time.monotonic() < deadline:
        await asyncio.sleep(0.02)
