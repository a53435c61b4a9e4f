"""One worker's hold on a job, from its claim until the job ends or gives way."""

import logging
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Self

from django.db import Error, connection
from django.db.models import QuerySet
from django.utils import timezone

from core.arguments import storable
from memory.jobs.files import open_job_file, put_job_file
from memory.models import Job

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
TURN_SECONDS = 10
SCRATCH_PREFIX = "fernery-job-"
_PULSE_SECONDS = 0.5
_MOST_WARNINGS = 100
_WARNING_CHARS = 1000
_SAVED = ("state", "report", "warnings", "files", "added", "updated", "removed", "unchanged")


class Cancelled(Exception):
    """The job's owner stopped it."""


class Lost(Exception):
    """The job was erased, or another worker took it over."""


class GaveWay(Exception):
    """Other work is waiting. The job goes on later, from its state."""


class Turn:
    """A thread of its own renews the lease and publishes progress, so both go on while the
    handler is inside a long transaction."""

    def __init__(self, job: Job, others_wait: Callable[[bool], bool] = lambda _: False) -> None:
        """`others_wait` is told whether giving way would lose work."""
        self.job = job
        self._others_wait = others_wait
        self._deadline = time.monotonic() + TURN_SECONDS
        self._over = threading.Event()
        self._in_doubt = job.cancelling
        self._pulse = threading.Thread(target=self._beat, name="job-pulse", daemon=True)

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX))
        self._pulse.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._pulse.join()
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def row(self) -> QuerySet[Job]:
        """The job, for as long as this turn holds it."""
        return Job.objects.filter(pk=self.job.pk, lease=self.job.lease)

    def advance(self, stage: str, share: float) -> None:
        self.job.stage, self.job.progress = stage, min(max(share, self.job.progress), 1)
        self.check()

    def check(self) -> None:
        if self._in_doubt:
            self._in_doubt = False
            for cancelling in self.row.values_list("cancelling", flat=True):
                if cancelling:
                    raise Cancelled
                return
            raise Lost

    def warn(self, text: str) -> None:
        warnings = self.job.warnings
        if len(warnings) >= _MOST_WARNINGS:
            text = "There were more warnings than can be shown."
        if (text := storable(text[:_WARNING_CHARS])) not in warnings:
            warnings.append(text)

    def save(self) -> None:
        """Call it last in a transaction, which it undoes if the job is no longer this turn's."""
        if not self.row.update(attempts=1, **{name: getattr(self.job, name) for name in _SAVED}):
            raise Lost

    def give_way(self, *, at_a_loss: bool = False) -> None:
        """Call it between steps that are saved, or else `at_a_loss`."""
        if time.monotonic() > self._deadline:
            if self._others_wait(at_a_loss):
                raise GaveWay
            self._deadline = time.monotonic() + TURN_SECONDS / 10

    def fetch(self, role: str) -> Path:
        """A file that the job keeps, on this machine."""
        path = self.folder / role
        if not path.exists():
            with open_job_file(self.job, role) as stored, path.open("wb") as local:
                shutil.copyfileobj(stored, local)
        return path

    def keep(self, role: str, path: Path) -> None:
        with path.open("rb") as file:
            put_job_file(self.job, role, file)
        self.row.update(files=self.job.files)

    def _beat(self) -> None:
        while not self._over.wait(_PULSE_SECONDS):
            held = {"leased_until": timezone.now() + LEASE}
            shown = {"stage": self.job.stage, "progress": self.job.progress}
            try:
                self.folder.touch()
                if not self.row.filter(cancelling=False).update(**held, **shown):
                    self._in_doubt = True
                    self.row.update(**held)
            except Error as error:
                logger.warning("The lease of job %s was not renewed: %s", self.job, error)
                connection.close()
        connection.close()
