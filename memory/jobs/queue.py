"""Starting, finding, cancelling and retrying jobs."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from core.caller import Caller
from core.errors import Conflict, NotFound
from core.handling import request_id
from core.uploads import Upload
from memory.chores import wake_worker
from memory.jobs.files import UPLOAD, drop_job_files, put_job_file
from memory.models import UNFINISHED, Job, JobStatus, Source
from memory.sql import fetch

RUN_JOBS = "memory.tasks.run_jobs"
CAPABILITY_OF = {
    Job.Kind.INGEST: "ingest",
    Job.Kind.IMPORT: "transfer",
    Job.Kind.EXPORT: "transfer",
    Job.Kind.MAINTAIN: "structure",
}


def start_job(
    *,
    caller: Caller,
    kind: Job.Kind,
    name: str,
    collection: str | None,
    options: dict[str, Any],
    upload: Upload | None = None,
    source: Source | None = None,
    reads: Sequence[int] = (),
) -> Job:
    job = Job(
        space_id=caller.space.pk,
        kind=kind,
        name=name,
        collection=collection or caller.collection,
        options=options,
        source=source,
        reads=list(reads),
    )
    if upload:
        put_job_file(job, UPLOAD, upload.rewound())
    enqueue(job)
    return job


def enqueue(job: Job) -> None:
    job.request_id = request_id() or job.request_id
    job.save()
    wake_worker(RUN_JOBS)


def enqueue_last(job: Job) -> None:
    """Put an old job behind those started since. Jobs run in the order of their keys."""
    [(job.pk,)] = fetch(
        "UPDATE memory_job SET id = DEFAULT WHERE id = %(id)s RETURNING id", {"id": job.pk}
    )
    enqueue(job)


def jobs_of(caller: Caller) -> QuerySet[Job]:
    """Newest first. A caller sees only the kinds of job that it could have started."""
    kinds = [kind for kind, needed in CAPABILITY_OF.items() if needed in caller.capabilities]
    jobs = Job.objects.filter(space_id=caller.space.pk, kind__in=kinds).order_by("-pk")
    shared = [space.pk for space in caller.shared]
    return (
        jobs.filter(collection=caller.collection, reads__contained_by=shared)
        if caller.collection
        else jobs
    )


def find_job(caller: Caller, uid: str, *, lock: bool = False) -> Job:
    jobs = jobs_of(caller).filter(uid=uid)
    if job := (jobs.select_for_update(no_key=True) if lock else jobs).first():
        return job
    raise NotFound(f"No job has the id {uid!r}. It is kept for a week, or while its source is.")


@transaction.atomic
def cancel_job(*, caller: Caller, uid: str) -> Job:
    """Stop a job; or, if it has ended with nothing stored, let go of its upload."""
    job = find_job(caller, uid, lock=True)
    if job.status == JobStatus.QUEUED and not job.state:
        job.status, job.finished_at = JobStatus.CANCELLED, timezone.now()
    elif job.status in UNFINISHED:
        # It has work to take back, which is a worker's to do.
        job.cancelling, job.due_at = True, timezone.now()
    elif job.status == JobStatus.DONE and not job.options.get("preview"):
        raise Conflict("That job has already finished. To take it back, delete its source.")
    else:
        job.status, job.report = JobStatus.CANCELLED, {}
        job.state = {"discarded": True}
        drop_job_files(job)
    enqueue(job)
    return job


def can_retry(job: Job) -> bool:
    return job.status in (JobStatus.FAILED, JobStatus.CANCELLED) and "discarded" not in job.state


@transaction.atomic
def retry_job(*, caller: Caller, uid: str) -> Job:
    job = find_job(caller, uid, lock=True)
    return job if job.status in UNFINISHED else _requeue(job)


@transaction.atomic
def retry_any_job(*, pk: int) -> Job:
    """For the operator. One that its owner cancelled is the owner's to retry."""
    job = Job.objects.filter(pk=pk).select_for_update(no_key=True).first()
    if job is None or job.status != JobStatus.FAILED:
        raise Conflict("Only a job that failed can be retried here.")
    if job.kind not in CAPABILITY_OF:
        raise Conflict("Its owner can start it again, from the page that shows it.")
    return _requeue(job)


def _requeue(job: Job) -> Job:
    if not can_retry(job):
        raise Conflict("Only a job that failed or was cancelled, and was kept, can be retried.")
    later = Job.objects.filter(pk__gt=job.pk, status__in=[*UNFINISHED, JobStatus.DONE])
    if job.source and later.filter(source=job.source).exists():
        raise Conflict("Its source has been sent again since, and a retry would undo that.")
    job.status, job.cancelling, job.attempts = JobStatus.QUEUED, False, 0
    job.stage, job.progress, job.error, job.warnings = "", 0, "", []
    job.due_at, job.finished_at = timezone.now(), None
    enqueue(job)
    return job
