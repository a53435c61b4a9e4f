"""How many sockets an account may hold, and how fast one may send."""

import math
import time
from collections import Counter

from core import limits
from core.errors import RateLimited

WINDOW_SECONDS = 60

_open: Counter[int | None] = Counter()


def take_seat(user_id: int | None) -> None:
    if _open[user_id] >= limits.SOCKETS:
        raise RateLimited(
            f"An account may hold {limits.SOCKETS} sockets open. Close some.", retry_after=5
        )
    _open[user_id] += 1


def leave_seat(user_id: int | None) -> None:
    _open[user_id] -= 1
    if not _open[user_id]:
        del _open[user_id]


class Pace:
    def __init__(self) -> None:
        self._ends = 0.0
        self._count = 0

    def count(self) -> None:
        now = time.monotonic()
        if now >= self._ends:
            self._ends, self._count = now + WINDOW_SECONDS, 0
        self._count += 1
        if self._count > limits.SOCKET_MESSAGES:
            raise RateLimited(
                f"A socket may send {limits.SOCKET_MESSAGES} messages a minute.",
                retry_after=math.ceil(self._ends - now),
            )
