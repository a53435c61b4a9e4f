"""Recent errors of every process, each kind once, with its cause and how often it came."""

import hashlib
import json
import logging
import os
import sys
import threading
import time
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

import redis

from core import handling
from core.causes import cause_of
from core.errors import trace
from operations import logs, rates, store

KINDS_KEPT = 50
KEPT_SECONDS = 7 * 86_400


@dataclass(slots=True)
class Problem:
    """As it was last seen."""

    message: str
    cause: str
    traceback: str
    request_id: str
    job_id: str
    at: float
    role: str = ""
    count: int = 1

    @property
    def moment(self) -> datetime:
        return datetime.fromtimestamp(self.at, UTC)


_unsent: dict[str, Problem] = {}
_lock = threading.RLock()


def forget() -> None:
    global _lock
    _lock = threading.RLock()
    _unsent.clear()


os.register_at_fork(after_in_child=forget)


class Recorder(logging.Handler):
    """Whatever is logged as an error is a problem, and counts towards the error rate."""

    def emit(self, record: logging.LogRecord) -> None:
        error = logs.error_of(record) or sys.exception()
        # Any stranger can cause the first. The second only repeats a status, with no cause.
        if record.name.startswith("django.security.") or (
            record.name == "django.request" and error is None
        ):
            return
        message = logs.message_of(record).partition("\n")[0]
        note(message, error, place=f"{record.pathname}:{record.lineno}")
        now = handling.current.get()
        if now and not now.job_id:
            now.is_logged = True
        else:
            rates.count(failed=True)


def note(message: str, error: BaseException | None, *, place: str) -> None:
    now = handling.current.get() or handling.Handling("")
    problem = Problem(
        message=message,
        cause=logs.scrub(cause_of(error)) if error else "",
        traceback=logs.scrub(trace(error)),
        request_id=now.request_id,
        job_id=now.job_id,
        at=time.time(),
    )
    likeness = f"{place} {problem.traceback}".encode(errors="replace")
    _keep(hashlib.sha256(likeness).hexdigest()[:16], problem)


def _keep(kind: str, problem: Problem) -> None:
    with _lock:
        if earlier := _unsent.pop(kind, None):
            problem.count += earlier.count
        _unsent[kind] = problem
        if len(_unsent) > KINDS_KEPT:
            del _unsent[next(iter(_unsent))]


def flush(role: str) -> None:
    with _lock:
        found = _unsent.copy()
        _unsent.clear()
    if not found:
        return
    batch, order = store.client().pipeline(), store.key("problems")
    for kind, problem in found.items():
        name = store.key(f"problem:{kind}")
        batch.hset(name, "last", json.dumps(asdict(problem) | {"role": role}))
        batch.hincrby(name, "count", problem.count).expire(name, KEPT_SECONDS)
        batch.zadd(order, {kind: problem.at})
    try:
        batch.zremrangebyrank(order, 0, -KINDS_KEPT - 1).expire(order, KEPT_SECONDS).execute()
    except redis.RedisError:
        for kind, problem in found.items():
            _keep(kind, problem)
        raise


def recent() -> list[Problem]:
    """Newest first."""
    batch = store.client().pipeline()
    for kind in store.client().zrevrange(store.key("problems"), 0, -1):
        batch.hgetall(store.key(f"problem:{kind}"))
    return [
        Problem(**json.loads(kept["last"]) | {"count": int(kept["count"])})
        for kept in batch.execute()
        if kept
    ]
