"""What recalls and votes leave behind.

A recall only appends to a buffer. A timer hands that to Redis, and the sweep drains Redis into
Postgres. Any of it may be lost without harm.
"""

import json
import logging
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from itertools import combinations
from typing import Any

import redis
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from redis.backoff import NoBackoff
from redis.retry import Retry

from memory.models import Collection, Memory
from memory.ranking.use import faded
from memory.ranking.weights import FEEDBACK_HALF_LIFE, USE_HALF_LIFE
from memory.sql import array, fetch

logger = logging.getLogger(__name__)

COUNTED_HITS = 5
"""Only the head of a recall counts as used."""
MOST_TOGETHER = 16
"""A memory keeps its strongest `together` edges, up to this many."""
_KEPT_RECALLS = 20_000
_KEPT_SECONDS = 86_400
_HAND_OVER_SECONDS = 1

_ADD_TOGETHER = """
INSERT INTO memory_edge AS e (source_id, target_id, kind, weight)
SELECT later, earlier, 'together', times
FROM unnest(%(later)s::int8[], %(earlier)s::int8[], %(times)s::int4[])
    AS given(later, earlier, times)
ON CONFLICT (source_id, kind, target_id) DO UPDATE SET weight = e.weight + excluded.weight
"""
_CAP_TOGETHER = f"""
DELETE FROM memory_edge WHERE id = ANY(ARRAY(
    SELECT weakest.id FROM unnest(%(ids)s::int8[]) AS given(id), LATERAL (
        SELECT id FROM memory_edge
        WHERE kind = 'together' AND (source_id = given.id OR target_id = given.id)
        ORDER BY weight DESC, id DESC OFFSET {MOST_TOGETHER}
    ) AS weakest
))
"""
_SET_USES = """
UPDATE memory_memory m SET uses = given.uses, used_at = %(now)s
FROM unnest(%(ids)s::int8[], %(uses)s::float8[]) AS given(id, uses) WHERE m.id = given.id
"""

_buffer: deque[tuple[int, float, list[int]]] = deque(maxlen=_KEPT_RECALLS)
_timer_set = threading.Lock()
_handing_over = threading.Lock()


def note_recalled(space_id: int, pks: Sequence[int]) -> None:
    """`pks` are the hits, best first. Those of other spaces are left as they are."""
    _buffer.append((space_id, time.time(), list(pks[:COUNTED_HITS])))
    if _timer_set.acquire(blocking=False):
        timer = threading.Timer(_HAND_OVER_SECONDS, _on_timer)
        timer.daemon = True
        timer.start()


def drain_use() -> None:
    """Turn the recalls noted so far into use and `together` edges."""
    _hand_over()
    try:
        noted, _ = (
            _redis(settings.REDIS_URL).pipeline().lrange(_key(), 0, -1).delete(_key()).execute()
        )
    except redis.RedisError as error:
        logger.warning("Use is not counted until Redis answers: %s", error)
        return
    recalls = [recall for batch in noted for recall in json.loads(batch)]
    rows = Memory.objects.filter(pk__in={pk for *_, pks in recalls for pk in pks})
    homes = {
        row[0]: row[1:] for row in rows.values_list("pk", "space", "collection", "recorded_at")
    }
    sets = defaultdict(list)
    for space_id, moment, pks in recalls:
        held = defaultdict(list)
        for pk in filter(homes.__contains__, pks):
            space, collection, recorded_at = homes[pk]
            # A restored database hands out the same primary keys again.
            if space == space_id and recorded_at.timestamp() <= moment:
                held[collection].append(pk)
        for collection, members in held.items():
            sets[collection].append(members)
    for collection, recalled in sets.items():
        _record(collection, recalled)


def count_vote(memory: Memory, *, helpful: bool, now: datetime) -> None:
    favour = memory.helpful - memory.unhelpful if memory.favour is None else memory.favour
    left = faded(favour, memory.rated_at or memory.recorded_at, now, FEEDBACK_HALF_LIFE)
    memory.favour, memory.rated_at = left + (1 if helpful else -1), now
    memory.helpful += helpful
    memory.unhelpful += not helpful


@transaction.atomic
def _record(collection_id: int, recalled: list[list[int]]) -> None:
    list(Collection.objects.filter(pk=collection_id).select_for_update(no_key=True))
    times, now = Counter(pk for pks in recalled for pk in pks), timezone.now()
    rows = Memory.objects.filter(pk__in=times, collection=collection_id)
    uses = {
        pk: faded(before, used_at, now, USE_HALF_LIFE) + times[pk]
        for pk, before, used_at in rows.values_list("pk", "uses", "used_at")
    }
    fetch(_SET_USES, {"ids": array(uses), "uses": array(uses.values()), "now": now})
    pairs = Counter(pair for pks in recalled for pair in combinations(sorted(uses.keys() & pks), 2))
    if pairs:
        earlier, later = map(array, zip(*pairs, strict=True))
        fetch(_ADD_TOGETHER, {"earlier": earlier, "later": later, "times": array(pairs.values())})
        fetch(_CAP_TOGETHER, {"ids": array(uses)})


def _on_timer() -> None:
    _timer_set.release()
    _hand_over()


def _hand_over() -> None:
    with _handing_over:
        if not (recalls := [_buffer.popleft() for _ in range(len(_buffer))]):
            return
        batch = _redis(settings.REDIS_URL).pipeline().rpush(_key(), json.dumps(recalls))
        try:
            batch.ltrim(_key(), -_KEPT_RECALLS, -1).expire(_key(), _KEPT_SECONDS).execute()
        except redis.RedisError as error:
            logger.debug("%d recalls were not counted: %s", len(recalls), error)


def _key() -> str:
    return f"fernery:recalled:{settings.DATABASE_NAME}"


@cache
def _redis(url: str) -> Any:
    once_more = Retry(NoBackoff(), 1)
    return redis.Redis.from_url(url, socket_timeout=1, socket_connect_timeout=1, retry=once_more)
