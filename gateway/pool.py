"""Replaces pooled connections that a restart of Postgres has broken.

Django's own check costs every request a round trip, and after a restart it sleeps between one
dead connection and the next, for longer than a request waits.
"""

import select
import time
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import psycopg
from django.conf import settings
from psycopg.pq import TransactionStatus

TRUSTED_SECONDS = 5
"""A host that vanished closes nothing, so a connection unchecked for this long is asked."""

_checked: WeakKeyDictionary[psycopg.Connection, float] = WeakKeyDictionary()


class Shares(NamedTuple):
    pages: int
    sockets: int
    turns: int
    calls: int


def shares() -> Shares:
    """The pool, divided so that no kind of work can starve another."""
    pages, sockets, turns = (max(1, settings.DATABASE_POOL // part) for part in (5, 10, 10))
    return Shares(
        pages, sockets, turns, calls=max(1, settings.DATABASE_POOL - pages - sockets - turns)
    )


def replace_if_broken(*, connection: Any, **_: Any) -> None:
    """Runs each time a connection is taken from the pool."""
    if connection.pool and not _alive(connection.connection):
        connection.pool.drain()
        connection.close()
        connection.connect()


def is_ready(link: psycopg.Connection) -> bool:
    """Whether a connection that was kept between calls can serve the next."""
    return link.pgconn.transaction_status == TransactionStatus.IDLE and _alive(link)


def _alive(link: psycopg.Connection) -> bool:
    now = time.monotonic()
    try:
        # An idle connection has nothing to read, unless the server has said goodbye.
        waiting = select.poll()
        waiting.register(link, select.POLLIN)
        if waiting.poll(0) or now - _checked.setdefault(link, now) > TRUSTED_SECONDS:
            link.execute("")
            _checked[link] = now
    except psycopg.Error:
        return False
    return True
