"""Pending work as leased rows. Losing Redis or a worker delays a job, and never loses it."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from celery import current_app
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from core.errors import Unavailable
from memory.models import Job
from memory.sql import fetch

logger = logging.getLogger(__name__)

Handler = Callable[[int], Iterator[object]]
"""Does a space's job, yielding after each step that it has committed. It can run twice."""

LEASE = timedelta(minutes=2)
# A long job gives way after this, so that one space cannot keep the workers from the others.
TURN_SECONDS = 30
_FIRST_RETRY_SECONDS = 5
_LONGEST_RETRY_SECONDS = 300

_REQUEST = """
INSERT INTO memory_job AS job (space_id, kind, requests, due_at, attempts, error)
VALUES (%(space)s, %(kind)s, 1, now(), 0, '')
ON CONFLICT (space_id, kind) DO UPDATE SET requests = job.requests %% 1000000 + 1
RETURNING requests
"""
_waker = ThreadPoolExecutor(1, "wake-worker")


def request_job(space_id: int, kind: Job.Kind, *, again: bool = True) -> None:
    """Record that work is owed, in the caller's transaction.

    With `again`, a job that is running now will run once more.
    """
    if not again and Job.objects.filter(space_id=space_id, kind=kind).exists():
        return
    [(requests,)] = fetch(_REQUEST, {"space": space_id, "kind": kind.value})
    if requests == 1:
        transaction.on_commit(lambda: _waker.submit(wake_worker))


def wake_worker() -> None:
    try:
        current_app.send_task("memory.tasks.run_jobs", retry=False)
    except Exception as error:
        logger.warning("No worker was woken, so the job waits for the next sweep: %s", error)


def due_jobs() -> QuerySet[Job]:
    now = timezone.now()
    return Job.objects.filter(Q(leased_until=None) | Q(leased_until__lt=now), due_at__lte=now)


def run_due_jobs(handlers: Mapping[str, Handler]) -> None:
    while job := _claim():
        row = Job.objects.filter(pk=job.pk)
        try:
            finished = _take_turn(row, handlers[job.kind](job.space_id))
        except Exception as error:
            _retry_later(job, error)
            continue
        if finished:
            row.filter(requests=job.requests).delete()
        row.update(leased_until=None, due_at=timezone.now(), attempts=0, error="")


@transaction.atomic
def _claim() -> Job | None:
    job = due_jobs().select_for_update(skip_locked=True).order_by("due_at").first()
    if job:
        job.leased_until = timezone.now() + LEASE
        job.save(update_fields=["leased_until"])
    return job


def _take_turn(row: QuerySet[Job], steps: Iterator[object]) -> bool:
    deadline = time.monotonic() + TURN_SECONDS
    for _ in steps:
        row.update(leased_until=timezone.now() + LEASE)
        if time.monotonic() > deadline:
            return False
    return True


def _retry_later(job: Job, error: Exception) -> None:
    logger.warning("%s failed: %s", job, error, exc_info=not isinstance(error, Unavailable))
    wait = min(_FIRST_RETRY_SECONDS * 2 ** min(job.attempts, 10), _LONGEST_RETRY_SECONDS)
    Job.objects.filter(pk=job.pk).update(
        leased_until=None,
        due_at=timezone.now() + timedelta(seconds=wait),
        attempts=F("attempts") + 1,
        error=f"{type(error).__name__}: {error}",
    )
