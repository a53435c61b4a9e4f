"""A thread in each of the server's processes that reports to Redis every few seconds."""

import json
import logging
import os
import socket
import threading
import time
from pathlib import Path
from typing import NamedTuple

import redis
from django.conf import settings

from operations import alerts, counting, problems, rates, store
from operations.use import noting

logger = logging.getLogger(__name__)

PERIOD_SECONDS = 5
SILENT_SECONDS = 30
"""A process not heard from for this long is taken to be gone."""
ROLES = {"web": "Web", "worker": "Workers", "upkeep": "Upkeep", "beat": "Beat"}


class Process(NamedTuple):
    role: str
    host: str
    pid: int


def flush(role: str = "web") -> None:
    """Hand what this process has counted to Redis. Raises `RedisError`, and loses nothing."""
    problems.flush(role)
    for tally in (counting.tally, rates.tally, noting.tally):
        tally.flush()


def living() -> list[Process]:
    name, heard_by = store.key("processes"), time.time() - SILENT_SECONDS
    batch = store.client().pipeline().zremrangebyscore(name, 0, heard_by).zrange(name, 0, -1)
    return sorted(Process(*json.loads(each)) for each in batch.execute()[1])


class Pulse:
    def __init__(self, role: str) -> None:
        self._role = role
        self._name = json.dumps(Process(role, socket.gethostname(), os.getpid()))
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="pulse", daemon=True)

    def start(self) -> "Pulse":
        self._thread.start()
        return self

    def stop(self) -> None:
        """Waits a moment for the last report."""
        self._stopping.set()
        self._thread.join(2)

    def beat(self, *, last: bool = False) -> None:
        try:
            flush(self._role)
            if last:
                store.client().zrem(store.key("processes"), self._name)
                return
            store.client().zadd(store.key("processes"), {self._name: time.time()})
            if settings.PULSE_FILE:
                Path(settings.PULSE_FILE).touch()
            if self._role == "web":
                alerts.check()
        except redis.RedisError as error:
            logger.debug("Counts wait until Redis answers: %s", error)
        except Exception:
            logger.exception("A process could not report.")

    def _run(self) -> None:
        self.beat()
        while not self._stopping.wait(PERIOD_SECONDS):
            self.beat()
        self.beat(last=True)
