"""Pending work as leased rows. Losing Redis or a worker delays a chore, and never loses it."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from datetime import timedelta

from celery import current_app
from django.db import Error, connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from core.errors import Unavailable, trace
from memory.models import Chore
from memory.sql import fetch

logger = logging.getLogger(__name__)

Handler = Callable[[int], Iterator[object]]
"""Does a space's chore, yielding after each step that it has committed. It can run twice."""

LEASE = timedelta(seconds=20)
_RENEW_SECONDS = 4
# A long chore gives way after this, so that one space cannot keep the workers from the others.
TURN_SECONDS = 30
# Each wake-up may take a turn, so a pile of them would keep the sweep and webhooks waiting.
_WAKE_UP_SECONDS = 15
_WAIT_SECONDS = 0.2
_FIRST_RETRY_SECONDS = 5
_LONGEST_RETRY_SECONDS = 300

_REQUEST = """
INSERT INTO memory_chore AS chore (space_id, kind, requests, due_at, attempts, error)
VALUES (%(space)s, %(kind)s, 1, now(), 0, '')
ON CONFLICT (space_id, kind) DO UPDATE SET requests = chore.requests %% 1000000 + 1
RETURNING requests
"""
_waker = ThreadPoolExecutor(1, "wake-worker")


def request_chore(space_id: int, kind: Chore.Kind, *, again: bool = True) -> None:
    """Record that work is owed, in the caller's transaction.

    With `again`, a chore that is running now will run once more.
    """
    if not again and Chore.objects.filter(space_id=space_id, kind=kind).exists():
        return
    [(requests,)] = fetch(_REQUEST, {"space": space_id, "kind": kind.value})
    if requests == 1:
        wake_worker("memory.tasks.run_chores", expires=_WAKE_UP_SECONDS)


def wake_worker(task: str, *, after: timedelta | None = None, expires: int | None = None) -> None:
    """Once the caller's transaction has committed."""
    transaction.on_commit(lambda: _waker.submit(_send, task, after, expires))


def _send(task: str, after: timedelta | None, expires: int | None) -> None:
    try:
        countdown = after and after.total_seconds()
        current_app.send_task(task, retry=False, countdown=countdown, expires=expires)
    except Exception as error:
        logger.warning("No worker was woken, so the work waits for the next sweep: %s", error)


def due_chores() -> QuerySet[Chore]:
    now = timezone.now()
    return Chore.objects.filter(Q(leased_until=None) | Q(leased_until__lt=now), due_at__lte=now)


def finish_chore(
    space_id: int, kind: Chore.Kind, handler: Handler, *, tick: Callable[[], None]
) -> None:
    """Do a chore now, or wait for the worker that is at it. `tick` is called between steps."""
    request_chore(space_id, kind)
    row = Chore.objects.filter(space=space_id, kind=kind)
    row.update(due_at=timezone.now())
    while row.exists():
        tick()
        if _claim(row):
            try:
                with _renewing(row):
                    for _ in handler(space_id):
                        tick()
            finally:
                row.update(leased_until=None)
            row.filter(leased_until=None).delete()
            return
        if failed := row.exclude(error="").filter(due_at__gt=timezone.now()).first():
            raise Unavailable(f"Upkeep failed, and will be tried again: {failed.error}")
        time.sleep(_WAIT_SECONDS)


def run_due_chores(handlers: Mapping[str, Handler], *, seconds: float = math.inf) -> None:
    """None is begun after `seconds`."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and (chore := _claim(Chore.objects.all())):
        row = Chore.objects.filter(pk=chore.pk)
        try:
            finished = _take_turn(row, handlers[chore.kind](chore.space_id))
        except Exception as error:
            _retry_later(chore, error)
            continue
        if finished:
            row.filter(requests=chore.requests).delete()
        row.update(leased_until=None, due_at=timezone.now(), attempts=0, error="")


@transaction.atomic
def _claim(among: QuerySet[Chore]) -> Chore | None:
    chore = (among & due_chores()).select_for_update(skip_locked=True).order_by("due_at").first()
    if chore:
        chore.leased_until = timezone.now() + LEASE
        chore.save(update_fields=["leased_until"])
    return chore


def _take_turn(row: QuerySet[Chore], steps: Iterator[object]) -> bool:
    deadline = time.monotonic() + TURN_SECONDS
    with _renewing(row):
        return all(time.monotonic() < deadline for _ in steps)


@contextmanager
def _renewing(row: QuerySet[Chore]) -> Iterator[None]:
    """By a thread of its own, since one step, such as building an index, may take an hour."""
    over = threading.Event()

    def renew() -> None:
        while not over.wait(_RENEW_SECONDS):
            with suppress(Error), closing(connection):
                row.update(leased_until=timezone.now() + LEASE)

    thread = threading.Thread(target=renew, name="chore-lease", daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def _retry_later(chore: Chore, error: Exception) -> None:
    if isinstance(error, Unavailable):
        logger.warning("%s failed: %s", chore, error)
    else:
        logger.error("%s failed.\n%s", chore, trace(error))
    wait = min(_FIRST_RETRY_SECONDS * 2 ** min(chore.attempts, 10), _LONGEST_RETRY_SECONDS)
    Chore.objects.filter(pk=chore.pk).update(
        leased_until=None,
        due_at=timezone.now() + timedelta(seconds=wait),
        attempts=F("attempts") + 1,
        error=f"{type(error).__name__}: {error}",
    )
