import asyncio
import errno
import tempfile
import threading
from pathlib import Path

import pytest
from django.db import OperationalError
from psycopg.errors import DiskFull

from core.errors import Unavailable
from gateway import asgi, threads
from gateway.failures import translate

FULL = Path("/dev/full")


def test_a_call_that_cannot_begin_is_refused_and_never_runs(monkeypatch):
    monkeypatch.setattr(threads, "QUEUE_SECONDS", 0.2)
    pool, began, gate, ran = threads.Threads(1, "test"), threading.Event(), threading.Event(), []

    def hold():
        began.set()
        return gate.wait()

    async def crowd():
        first = asyncio.ensure_future(pool.run_or_refuse(hold))
        await asyncio.to_thread(began.wait)
        with pytest.raises(Unavailable, match="too busy"):
            await pool.run_or_refuse(ran.append, "second")
        gate.set()
        await pool.run(ran.append, "third")
        return await first

    assert asyncio.run(crowd()) is True
    assert ran == ["third"]


@pytest.mark.parametrize("cause", [DiskFull(), OSError(errno.ENOSPC, "No space")])
def test_a_full_disk_is_a_503_that_says_so(cause):
    error = OperationalError() if isinstance(cause, DiskFull) else cause
    error.__cause__ = None if error is cause else cause

    failure = translate(error)

    assert (failure.status, "disk is full" in failure.message) == (503, True)


@pytest.mark.parametrize("pieces", [1, 100])
def test_a_body_that_fills_the_disk_is_a_503(monkeypatch, pieces):
    monkeypatch.setattr(asgi, "BODY_IN_MEMORY_BYTES", 1)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: FULL.open("w+b"))
    left, sent = list(range(pieces)), []

    async def receive():
        return {"type": "http.request", "body": bytes(1000), "more_body": bool(left.pop())}

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": "POST", "path": "/healthz", "headers": []}
    asyncio.run(asgi.Gateway(None)(scope, receive, send))

    assert sent[0]["status"] == 503
