"""Each account's tokens for the day. A call is charged before it is made, and corrected after."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from django.conf import settings
from django.db import connection
from django.utils import timezone

from core import hooks
from core.llm.errors import BudgetSpent


@dataclass(frozen=True, slots=True)
class Usage:
    by_purpose: Mapping[str, int]
    limit: int | None

    @property
    def tokens(self) -> int:
        return sum(self.by_purpose.values())

    @property
    def is_spent(self) -> bool:
        return self.limit is not None and self.tokens >= self.limit


@dataclass(slots=True)
class Bill:
    tokens: int = 0


def usage_today(space_id: int) -> Usage:
    """What the space's account has used since midnight UTC, calls under way included."""
    used = hooks.tokens_used.provider(space_id, timezone.now().date())
    return Usage(used, _limit())


@contextmanager
def reserve(space_id: int, purpose: str, tokens: int) -> Iterator[Bill]:
    """Hold the most that a call can cost, so that calls made meanwhile see it as spent.

    The account ends up charged with what the bill says on leaving.
    """
    charge, day, limit = hooks.charge_tokens.provider, timezone.now().date(), _limit()
    if not charge(space_id, purpose, day, tokens, limit):
        raise BudgetSpent(
            "This space has no language-model tokens left today. Its account's budget "
            "(FERNERY_LLM_DAILY_TOKENS) starts again at midnight UTC."
        )
    release_connection()
    bill = Bill()
    try:
        yield bill
    finally:
        charge(space_id, purpose, day, bill.tokens - tokens, None)
        for listener in hooks.tokens_spent if bill.tokens else ():
            listener(space_id, purpose, bill.tokens)


def release_connection() -> None:
    """Give this thread's connection back to the pool, which is smaller than the models are slow."""
    if not connection.in_atomic_block:
        connection.close()


def _limit() -> int | None:
    return settings.LLM_DAILY_TOKENS or None
