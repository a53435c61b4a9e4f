"""Counts each key's requests in Redis. While Redis is down, nothing is limited."""

import logging
import math
import threading
import time
from functools import cache
from typing import Any

import redis
from django.conf import settings
from redis.backoff import NoBackoff
from redis.retry import Retry

from core.caller import Caller
from core.errors import RateLimited

logger = logging.getLogger(__name__)

WINDOW_SECONDS = 60
PATIENCE_SECONDS = 0.25
PAUSE_SECONDS = 5
"""How long Redis is left alone after a failure, so that few requests wait for it."""

# Answers 0 within the limit, else the milliseconds left of a window that the first request opened.
_COUNT = """
local count = redis.call('INCR', KEYS[1])
if count == 1 then redis.call('EXPIRE', KEYS[1], ARGV[1]) end
if count <= tonumber(ARGV[2]) then return 0 end
return math.max(redis.call('PTTL', KEYS[1]), 1)
"""


class _Line(threading.local):
    """A thread's own connection. A `Redis` client's bookkeeping costs more than the round trip."""

    def __init__(self, url: str) -> None:
        self._connection = redis.ConnectionPool.from_url(
            url,
            socket_timeout=PATIENCE_SECONDS,
            socket_connect_timeout=PATIENCE_SECONDS,
            retry=Retry(NoBackoff(), 0),
        ).make_connection()

    def ask(self, *command: Any) -> Any:
        try:
            return self._exchange(command)
        except redis.ConnectionError:
            # The failure closed the connection, which may only have outlived a restart.
            return self._exchange(command)

    def _exchange(self, command: tuple[Any, ...]) -> Any:
        self._connection.send_command(*command)
        return self._connection.read_response()


class Counter:
    def __init__(self, url: str) -> None:
        self._line = _Line(url)
        self._paused_until = 0.0

    def wait(self, name: str, limit: int) -> int:
        """Count one request. The seconds until another is allowed; 0 if this one is."""
        if time.monotonic() < self._paused_until:
            return 0
        try:
            left = self._line.ask("EVAL", _COUNT, 1, f"fernery:rate:{name}", WINDOW_SECONDS, limit)
        except redis.RedisError as error:
            self._paused_until = time.monotonic() + PAUSE_SECONDS
            logger.warning("Rate limits are off until Redis answers: %s", error)
            return 0
        return math.ceil(left / 1000)

    def answers(self) -> bool:
        try:
            return bool(self._line.ask("PING"))
        except redis.RedisError:
            return False


@cache
def counter(url: str) -> Counter:
    return Counter(url)


def count_request(caller: Caller) -> None:
    if not (limit := settings.RATE_LIMIT):
        return
    # With the space's random id, installations that share a Redis do not share counts.
    if wait := counter(settings.REDIS_URL).wait(f"{caller.space.uid}:{caller.key_id}", limit):
        raise RateLimited(
            f"This key may send {limit} requests a minute. Try again in {wait} s.", retry_after=wait
        )
