"""Claiming jobs, and recording how each turn ended."""

import logging
from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import Exists, Func, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from core.arguments import storable
from core.errors import Conflict, FerneryError, Unavailable, trace
from core.handling import handling
from core.ids import new_id
from core.outages import is_disk_full
from memory.chores import wake_worker
from memory.events import announce_job
from memory.jobs.files import RESULT, drop_job_files
from memory.jobs.queue import RUN_JOBS
from memory.jobs.turn import LEASE, Cancelled, GaveWay, Lost, Turn
from memory.models import UNFINISHED, Job, JobStatus

logger = logging.getLogger(__name__)

Handler = Callable[[Turn], None]

HANDLED_ABOVE: dict[str, Handler] = {}
"""The kinds of job that a higher app runs, and shows on its own pages."""

MOST_ATTEMPTS = 4
_FIRST_RETRY_SECONDS = 2
_LONGEST_WAIT_FOR_ROOM = timedelta(hours=6)


def due_jobs() -> QuerySet[Job]:
    """The jobs of one source run in order, and so do a space's imports and its maintenance."""
    now = timezone.now()
    unfinished = Job.objects.filter(status__in=UNFINISHED)
    earlier = unfinished.filter(pk__lt=OuterRef("pk"))
    return unfinished.filter(
        Q(leased_until=None) | Q(leased_until__lt=now),
        ~Exists(earlier.filter(source=OuterRef("source"))),
        ~Q(kind__in=[Job.Kind.IMPORT, Job.Kind.MAINTAIN])
        | ~Exists(earlier.filter(space=OuterRef("space"), kind=OuterRef("kind"))),
        due_at__lte=now,
    )


def run_next_job(handlers: Mapping[str, Handler]) -> bool:
    """Give a job a turn. False if none was due."""
    if not (job := _claim()):
        return False
    with handling(job.request_id, job_id=job.uid):
        _run(job, handlers)
    return True


def _run(job: Job, handlers: Mapping[str, Handler]) -> None:
    turn = Turn(job, partial(_others_wait, job))
    try:
        with turn:
            if job.attempts > MOST_ATTEMPTS:
                raise FerneryError("Its worker stopped each time it ran. It may lack memory.")
            {**HANDLED_ABOVE, **handlers}[job.kind](turn)
        _finish(turn, JobStatus.DONE)
    except Lost:
        logger.info("Job %s is no longer this worker's.", job)
    except GaveWay:
        _release(turn, status=JobStatus.RUNNING, due_at=timezone.now(), attempts=0)
    except Cancelled:
        _finish(turn, JobStatus.CANCELLED)
    except Exception as error:
        _fail(turn, error)


def _others_wait(job: Job, at_a_loss: bool) -> bool:
    """Work is thrown away only for a space with no worker, by one that keeps another."""
    waiting = due_jobs().exclude(pk=job.pk)
    if not at_a_loss:
        return waiting.exists()
    keeps_another = _held().filter(space=job.space_id, pk__lt=job.pk).exists()
    return keeps_another and waiting.exclude(space__in=_held().values("space")).exists()


def _held() -> QuerySet[Job]:
    return Job.objects.filter(status=JobStatus.RUNNING, leased_until__gt=timezone.now())


def is_last_word(job: Job, error: Exception) -> bool:
    """Whether a job that met this error ends, and is not tried again."""
    lasting = isinstance(error, FerneryError) and not isinstance(error, Unavailable | Conflict)
    return lasting or (job.attempts >= MOST_ATTEMPTS and not _waits_for_room(job, error))


def _waits_for_room(job: Job, error: Exception) -> bool:
    return is_disk_full(error) and timezone.now() < job.created_at + _LONGEST_WAIT_FOR_ROOM


@transaction.atomic
def _claim() -> Job | None:
    # A space is drawn by lot from those that occupy the fewest workers, so that neither a thousand
    # jobs nor a few long ones keep the others waiting.
    held = _held().filter(space=OuterRef("space"))
    occupied = Subquery(held.order_by().values(count=Func("pk", function="COUNT")))
    oldest = due_jobs().order_by("space", "due_at").distinct("space").values("pk")
    free = due_jobs().select_for_update(skip_locked=True, no_key=True)
    job = free.filter(pk__in=oldest).order_by(occupied, "?").first()
    job = job or free.order_by("due_at").first()
    if job:
        job.status, job.attempts = JobStatus.RUNNING, job.attempts + 1
        job.lease, job.leased_until = new_id(), timezone.now() + LEASE
        job.save()
    return job


def _fail(turn: Turn, error: Exception) -> None:
    job = turn.job
    if isinstance(error, FerneryError):
        message = storable(error.message)
    else:
        logger.error("Job %s failed.\n%s", job, trace(error))
        cause = error.strerror if isinstance(error, OSError) else None
        message = f"The server could not finish it ({cause or type(error).__name__}). See its log."
    if is_last_word(job, error):
        _finish(turn, JobStatus.FAILED, message)
        return
    wait = timedelta(seconds=_FIRST_RETRY_SECONDS**job.attempts)
    due_at = timezone.now() + wait
    # Only one that waits for room gets here with no attempt left.
    again = {"attempts": min(job.attempts, MOST_ATTEMPTS - 1), "due_at": due_at}
    _release(turn, status=JobStatus.QUEUED, stage="waiting to try again", **again)
    wake_worker(RUN_JOBS, after=wait)


@transaction.atomic
def _finish(turn: Turn, status: JobStatus, error: str = "") -> None:
    job = turn.job
    ended = {"status": status, "error": error, "finished_at": timezone.now(), "cancelling": False}
    if status != JobStatus.DONE:
        if _release(turn, stage="", warnings=job.warnings, **ended):
            announce_job(job, status)
        return
    turn.save()
    if _release(turn, stage="", progress=1, **ended):
        announce_job(job, status)
    job.staged.all().delete()
    if not job.options.get("preview") and job.kind != Job.Kind.DRAFT:
        drop_job_files(job, but=[RESULT])


def _release(turn: Turn, **values: object) -> bool:
    """False if the job is no longer this worker's."""
    return bool(turn.row.update(lease="", leased_until=None, **values))
