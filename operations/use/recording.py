"""Turns noted use into rows, and measures what spaces hold."""

import logging
from collections import Counter, defaultdict
from datetime import date, timedelta

import redis
from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from accounts.models import User
from accounts.services.usage import account_of
from agents_app.models import Agent
from memory import sql
from operations.models import DailySize, DailyUse
from operations.use.noting import NOBODY, tally

logger = logging.getLogger(__name__)

_EPOCH = date(1970, 1, 1)
_SUMS = ("calls", "failed", "written", "tokens")

_ADD = f"""
INSERT INTO operations_dailyuse AS used (user_id, day, agent, key, {", ".join(_SUMS)})
SELECT id, %(day)s, %(agent)s, %(key)s, {", ".join(f"%({name})s" for name in _SUMS)}
FROM accounts_user WHERE id = %(user)s FOR KEY SHARE
ON CONFLICT (user_id, day, agent, key) DO UPDATE
SET {", ".join(f"{name} = used.{name} + excluded.{name}" for name in _SUMS)}
"""
# Adding up a space's text reads all its rows, so that waits for a new day or a new count.
_MEASURE = """
WITH counted AS (
    SELECT *, (
        SELECT coalesce(sum(memory_count), 0) FROM memory_collection WHERE space_id = own.space_id
    ) AS memories
    FROM (
        SELECT id AS user_id, 0 AS agent, space_id FROM accounts_user
        UNION ALL SELECT user_id, id, space_id FROM agents_app_agent
    ) AS own WHERE user_id = %(user)s
)
INSERT INTO operations_dailysize (user_id, day, agent, memories, storage)
SELECT user_id, %(day)s, agent, memories, (
    SELECT coalesce(sum(octet_length(m.text)), 0) FROM memory_collection c
    JOIN memory_memory m ON m.collection_id = c.id WHERE c.space_id = counted.space_id
) + (SELECT coalesce(sum(size), 0) FROM memory_blob WHERE space_id = counted.space_id AND stored)
FROM counted WHERE %(afresh)s OR NOT EXISTS (
    SELECT FROM operations_dailysize known WHERE known.day = %(day)s
    AND (known.user_id, known.agent, known.memories)
        = (counted.user_id, counted.agent, counted.memories)
)
ORDER BY agent
ON CONFLICT (user_id, day, agent) DO UPDATE
SET memories = excluded.memories, storage = excluded.storage
"""


def record_use() -> None:
    """Move what all processes have noted from Redis into Postgres."""
    try:
        tally.flush()
        noted = tally.take()
    except redis.RedisError as error:
        logger.warning("Use is not recorded until Redis answers: %s", error)
        return
    try:
        _add(noted)
    except Exception:
        tally.add_all(noted.items())
        raise


@transaction.atomic
def _add(noted: dict[tuple[str, ...], float]) -> None:
    spaces = {int(space) for _, _, space, _, _ in noted}
    agents = dict(Agent.objects.filter(space__in=spaces).values_list("space", "pk"))
    rows: defaultdict[tuple[int, int, int, int], Counter[str]] = defaultdict(Counter)
    for (*numbers, column), amount in noted.items():
        day, user, space, key = map(int, numbers)
        rows[user or account_of(space), day, agents.get(space, NOBODY), key][column] += int(amount)
    # In order, so that two of these at once cannot deadlock.
    for (user, day, agent, key), sums in sorted(rows.items()):
        whose = {"user": user, "day": _EPOCH + timedelta(day), "agent": agent, "key": key}
        sql.fetch(_ADD, whose | {name: sums[name] for name in _SUMS})


@transaction.atomic
def measure(user_id: int, *, afresh: bool = False) -> None:
    today = timezone.now().date()
    agents = Agent.objects.filter(user=user_id).values("pk")
    gone = DailySize.objects.filter(user=user_id, day=today).exclude(agent__in=agents)
    gone.exclude(agent=NOBODY).delete()
    with connection.cursor() as cursor:
        cursor.execute(_MEASURE, {"user": user_id, "day": today, "afresh": afresh})


def measure_all() -> None:
    for user_id in list(User.objects.filter(is_active=True).values_list("pk", flat=True)):
        measure(user_id)


def drop_old_use() -> None:
    oldest = timezone.now().date() - timedelta(days=settings.USE_DAYS)
    for model in (DailyUse, DailySize):
        model.objects.filter(day__lt=oldest).delete()
