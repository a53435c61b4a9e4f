"""How much of the last minutes' work failed through the server's own fault."""

import time
from typing import NamedTuple

from operations.tally import Tally

WINDOW_MINUTES = 5

tally = Tally("rates")


class Rate(NamedTuple):
    failed: int
    total: int

    @property
    def share(self) -> float:
        return self.failed / self.total if self.total else 0


def count(*, failed: bool) -> None:
    tally.add(_minute(), "failed" if failed else "fine")


def recent() -> Rate:
    """Over all processes. Older minutes are dropped on the way."""
    sums, first = tally.read(), _minute() - WINDOW_MINUTES + 1
    tally.drop(field for field in sums if int(field[0]) < first)
    kept = [(how, int(amount)) for (minute, how), amount in sums.items() if int(minute) >= first]
    return Rate(sum(n for how, n in kept if how == "failed"), sum(n for _, n in kept))


def _minute() -> int:
    return int(time.time() // 60)
