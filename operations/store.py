"""The corner of Redis where every process puts what it has seen. All of it may be lost."""

from functools import cache
from typing import Any

import redis
from django.conf import settings
from redis.backoff import NoBackoff
from redis.retry import Retry


def client() -> Any:
    return _client(settings.REDIS_URL)


def key(name: str) -> str:
    return f"fernery:operations:{settings.DATABASE_NAME}:{name}"


@cache
def _client(url: str) -> Any:
    return redis.Redis.from_url(
        url,
        socket_timeout=1,
        socket_connect_timeout=1,
        retry=Retry(NoBackoff(), 1),
        decode_responses=True,
    )
