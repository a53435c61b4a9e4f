"""Wakes an account's open canvases, from a thread of its own so that no call waits for Redis.

A message only says "look again". The rows are the truth, so a lost message loses only liveness.
"""

import asyncio
import logging
import os
import threading
import time
from functools import cache

from channels.layers import get_channel_layer

logger = logging.getLogger(__name__)

TRAFFIC = "wire.traffic"
CHANGE = "wire.change"

GATHER_SECONDS = 0.1
"""A busy account's calls share one message."""
PATIENCE_SECONDS = 2
PAUSE_SECONDS = 5


def group(user_id: int) -> str:
    """Servers that share a Redis may share a group. All that costs them is a needless look."""
    return f"wire.{user_id}"


def publish(user_id: int, kind: str) -> None:
    _publisher(os.getpid()).add(user_id, kind)


class _Publisher:
    def __init__(self) -> None:
        self._pending: set[tuple[int, str]] = set()
        self._changed = threading.Condition()
        threading.Thread(target=self._run, name="wire", daemon=True).start()

    def add(self, user_id: int, kind: str) -> None:
        with self._changed:
            self._pending.add((user_id, kind))
            self._changed.notify()

    def _run(self) -> None:
        loop = asyncio.new_event_loop()
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._pending)
                batch, self._pending = self._pending, set()
            try:
                loop.run_until_complete(_send(batch))
            except Exception as error:
                logger.warning("Canvases are not live until Redis answers: %r", error)
                time.sleep(PAUSE_SECONDS)
            time.sleep(GATHER_SECONDS)


async def _send(batch: set[tuple[int, str]]) -> None:
    layer = get_channel_layer()
    for user_id, kind in batch:
        await asyncio.wait_for(layer.group_send(group(user_id), {"type": kind}), PATIENCE_SECONDS)


@cache
def _publisher(_process: int) -> _Publisher:
    """One for each process: a thread does not survive a fork."""
    return _Publisher()
