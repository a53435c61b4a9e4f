from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils import timezone

from core.ids import ID_LENGTH, new_id
from memory.models.sources import Source
from memory.models.spaces import Space


class JobStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (JobStatus.QUEUED, JobStatus.RUNNING)
EXPORTS = ("export", "account")
"""The kinds of job whose result holds memories' text."""


class Job(models.Model):
    """Long work that a caller asked for and can watch."""

    class Kind(models.TextChoices):
        INGEST = "ingest"
        IMPORT = "import"
        EXPORT = "export"
        MAINTAIN = "maintain"
        DRAFT = "draft"
        INSTALL = "install"
        ACCOUNT = "account", "Export of an account"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    space = models.ForeignKey(Space, models.CASCADE, related_name="jobs")
    kind = models.TextField(choices=Kind)
    name = models.TextField(blank=True, help_text="Its source or file, as people are shown it.")
    collection = models.TextField(null=True, blank=True, help_text="The one that it keeps to.")
    source = models.ForeignKey(Source, models.CASCADE, null=True, blank=True, related_name="jobs")
    options = models.JSONField(default=dict)
    reads = ArrayField(
        models.BigIntegerField(),
        default=list,
        db_default=[],
        blank=True,
        help_text="The other spaces that an export holds.",
    )
    state = models.JSONField(default=dict, help_text="What another worker needs to carry on.")
    files = ArrayField(models.TextField(), default=list, help_text="Its stored files, by role.")

    status = models.TextField(choices=JobStatus, default=JobStatus.QUEUED.value)
    cancelling = models.BooleanField(default=False)
    stage = models.TextField(blank=True)
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    added = models.PositiveIntegerField(default=0)
    updated = models.PositiveIntegerField(default=0)
    removed = models.PositiveIntegerField(default=0)
    unchanged = models.PositiveIntegerField(default=0)
    report = models.JSONField(default=dict)
    warnings = ArrayField(models.TextField(), default=list)
    error = models.TextField(blank=True)
    request_id = models.CharField(
        max_length=64,
        blank=True,
        default="",
        db_default="",
        help_text="The request that last queued it.",
    )

    created_at = models.DateTimeField(default=timezone.now, editable=False)
    finished_at = models.DateTimeField(null=True, blank=True)
    due_at = models.DateTimeField(default=timezone.now)
    lease = models.CharField(max_length=ID_LENGTH, blank=True, help_text="Names the worker's turn.")
    leased_until = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveIntegerField(default=0, help_text="Turns in a row that broke off.")

    class Meta:
        indexes = [
            models.Index(fields=["due_at"], condition=Q(status__in=UNFINISHED), name="job_due"),
            GinIndex(fields=["reads"], condition=Q(kind__in=EXPORTS), name="export_by_space"),
        ]

    def __str__(self) -> str:
        return self.uid


class Staged(models.Model):
    """The vectors of a batch of records, waiting for the transaction that changes their source."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="staged")
    vectors = models.BinaryField()
    first = models.IntegerField(help_text="The place of the batch's first record in the input.")

    def __str__(self) -> str:
        return f"Batch {self.pk}"
