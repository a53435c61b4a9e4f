import asyncio
import errno
import threading

import pytest
from django.db import OperationalError
from psycopg.errors import DiskFull

from core.errors import Unavailable
from gateway import threads
from gateway.failures import translate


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
