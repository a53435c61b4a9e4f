"""The files that a job keeps in storage, so that any worker can carry it on."""

from collections.abc import Iterable
from functools import partial
from typing import IO

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet

from memory.files.storage import file_storage
from memory.models import Job

FOLDER = "jobs"
UPLOAD = "upload"
RESULT = "result"


def name_of(job: Job, role: str) -> str:
    return f"{FOLDER}/{job.uid}.{role}"


def put_job_file(job: Job, role: str, file: IO[bytes]) -> None:
    """The caller saves `job.files`."""
    storage = file_storage()
    storage.delete(name_of(job, role))
    storage.save(name_of(job, role), File(file))
    job.files = sorted({*job.files, role})


def open_job_file(job: Job, role: str) -> IO[bytes]:
    return file_storage().open(name_of(job, role))


def drop_job_files(job: Job, *, but: Iterable[str] = ()) -> None:
    dropped = set(job.files) - set(but)
    job.files = sorted(set(job.files) - dropped)
    Job.objects.filter(pk=job.pk).update(files=job.files)
    for role in dropped:
        transaction.on_commit(partial(file_storage().delete, name_of(job, role)), robust=True)


def erase_jobs(jobs: QuerySet[Job]) -> None:
    """A worker that is running one of them stops at its next step, and commits nothing more."""
    for job in jobs.exclude(files=[]):
        drop_job_files(job)
    jobs.delete()
