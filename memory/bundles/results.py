"""A finished export: its signed address, and how it ends with an erasure."""

from collections.abc import Sequence

from django.conf import settings
from django.core import signing
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from core.errors import NotFound
from memory.bundles.reach import is_within_reach
from memory.chores import wake_worker
from memory.jobs.expiry import RESULTS_KEPT
from memory.jobs.files import RESULT, drop_job_files
from memory.jobs.queue import RUN_JOBS
from memory.models import UNFINISHED, Job, JobStatus
from memory.models.jobs import EXPORTS
from memory.sql import fetch

_SALT = "memory.bundles.download"
_ERASING = "hashtext('erasing'), %(space)s::int8::bit(32)::int4"
_ERASED = "Something was erased after this export was made, so it was deleted. Export again."
_OUT_OF_REACH = "This export held a space that you no longer read, so it was deleted. Export again."


def download_url(job: Job) -> str:
    token = signing.TimestampSigner(salt=_SALT, sep=".").sign(job.uid)
    return f"{settings.PUBLIC_URL}/api/exports/{token}/{job.name}"


def find_result(token: str) -> Job:
    """The export that a signed address stands for."""
    try:
        uid = signing.TimestampSigner(salt=_SALT, sep=".").unsign(token, max_age=RESULTS_KEPT)
    except signing.BadSignature:
        raise no_such_result() from None
    finished = Job.objects.filter(kind=Job.Kind.EXPORT, status=JobStatus.DONE)
    job = finished.filter(uid=uid, files__contains=[RESULT]).first()
    if job is None or withdraw_if_out_of_reach(job):
        raise no_such_result()
    return job


def withdraw_if_out_of_reach(job: Job) -> bool:
    """Delete a finished export that holds a space which its caller no longer reads."""
    if job.status != JobStatus.DONE or is_within_reach(job):
        return False
    drop_job_files(job)
    job.status, job.error, job.report = JobStatus.FAILED, _OUT_OF_REACH, {}
    job.save(update_fields=["status", "error", "report"])
    return True


def no_such_result() -> NotFound:
    return NotFound(
        "There is no export at this address. One is kept for a day, or until something in its "
        "spaces is erased or out of reach. Export again."
    )


@transaction.atomic(savepoint=False)
def forget_exports(space_id: int, _erased: Sequence[str]) -> None:
    """Delete the finished exports that hold a space, and have the others start again."""
    fetch(f"SELECT pg_advisory_xact_lock_shared({_ERASING})", {"space": space_id})
    exports = Job.objects.filter(
        Q(status__in=UNFINISHED) | Q(files__contains=[RESULT]),
        Q(space_id=space_id) | Q(reads__contains=[space_id]),
        kind__in=EXPORTS,
    )
    for job in exports.order_by("pk").select_for_update(no_key=True):
        drop_job_files(job)
        job.report, job.warnings, job.stage, job.progress = {}, [], "", 0
        if job.status in UNFINISHED:
            job.status, job.attempts, job.due_at = JobStatus.QUEUED, 0, timezone.now()
            job.lease, job.leased_until = "", None
            wake_worker(RUN_JOBS)
        elif job.status == JobStatus.DONE:
            job.status, job.error = JobStatus.FAILED, _ERASED
        job.save()


@transaction.atomic
def wait_for_erasures(space_id: int) -> None:
    """An erasure that is yet to commit may have looked for exports before this one was queued."""
    fetch(f"SELECT pg_advisory_xact_lock({_ERASING})", {"space": space_id})
