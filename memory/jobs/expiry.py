"""Letting go of old jobs, and of the files that a crash left behind."""

import shutil
import tempfile
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.db.models import Q
from django.utils import timezone

from memory.files.storage import file_storage
from memory.jobs.files import FOLDER, RESULT, drop_job_files, erase_jobs
from memory.jobs.turn import SCRATCH_PREFIX
from memory.models import Job, Source

JOBS_KEPT = timedelta(days=7)
RESULTS_KEPT = timedelta(days=1)


def expire_jobs() -> None:
    now = timezone.now()
    is_old = Q(finished_at__lt=now - JOBS_KEPT)
    is_old |= Q(finished_at__lt=now - RESULTS_KEPT, options__preview=True)
    erase_jobs(Job.objects.filter(is_old))
    for job in Job.objects.filter(finished_at__lt=now - RESULTS_KEPT, files__contains=[RESULT]):
        drop_job_files(job)
    never_loaded = Source.objects.filter(loaded_at=None, jobs=None, pieces=None)
    never_loaded.filter(created_at__lt=now - RESULTS_KEPT).delete()
    _drop_orphans()
    _drop_scratch()


def _drop_orphans() -> None:
    storage = file_storage()
    with suppress(FileNotFoundError):
        _, names = storage.listdir(FOLDER)
        owners = set(Job.objects.exclude(files=[]).values_list("uid", flat=True))
        # An upload is stored before its job's row is.
        settled = timezone.now() - timedelta(hours=1)
        for name in [f"{FOLDER}/{each}" for each in names if each.split(".")[0] not in owners]:
            if storage.get_modified_time(name) < settled:
                storage.delete(name)


def _drop_scratch() -> None:
    """A turn touches its folder at each pulse."""
    for folder in Path(tempfile.gettempdir()).glob(f"{SCRATCH_PREFIX}*"):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - 600:
                shutil.rmtree(folder)
