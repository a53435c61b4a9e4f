"""Lessons, notes and rules are memories. These rows only point at them."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from core.ids import ID_LENGTH, new_id
from memory.models import Collection, Memory


class Event(models.Model):
    """A line of the feed."""

    class Kind(models.TextChoices):
        INJECTED = "injected"
        LESSON = "lesson"
        WORK = "work"
        COMPRESSED = "compressed"
        SNAPSHOT = "snapshot"
        CHECKED = "checked"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+", db_index=False)
    receipt = models.CharField(max_length=64, help_text="The client's id, so that it counts once.")
    kind = models.TextField(choices=Kind)
    at = models.DateTimeField()
    subject = models.TextField(blank=True, help_text="The program or the moment.")
    strategy = models.TextField(blank=True, help_text="How output was shortened.")
    memories = ArrayField(models.CharField(max_length=ID_LENGTH), default=list, blank=True)
    steps = models.JSONField(default=list, blank=True, help_text="The commands of a turn.")
    tokens_before = models.PositiveIntegerField(default=0)
    tokens_after = models.PositiveIntegerField(default=0)
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["collection", "receipt"], name="companion_event_once")
        ]
        indexes = [
            models.Index(fields=["collection", "-at"], name="companion_event_newest"),
            models.Index(fields=["at"], name="companion_event_age"),
        ]

    def __str__(self) -> str:
        return self.uid

    @property
    def saved(self) -> int:
        return self.tokens_before - self.tokens_after


class Proposal(models.Model):
    """A rule or a playbook that waits for a person. A declined one is not made again."""

    class Status(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"
        DECLINED = "declined"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+", db_index=False)
    fingerprint = models.UUIDField()
    lesson = models.ForeignKey(Memory, models.CASCADE, null=True, blank=True, related_name="+")
    text = models.TextField(help_text="The rule, or what the playbook is for.")
    steps = models.JSONField(default=list, blank=True, help_text="Empty for a rule.")
    times = models.PositiveIntegerField()
    status = models.TextField(choices=Status, default=Status.OPEN.value)
    seen_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["collection", "fingerprint"], name="companion_proposed_once"
            )
        ]

    def __str__(self) -> str:
        return self.uid


class Injection(models.Model):
    """A memory that waits for the next prompt. It goes once a client says that it arrived."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    memory = models.OneToOneField(Memory, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.uid


class Anchor(models.Model):
    """How the code was that one of a memory's tags points at."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="+", db_index=False)
    name = models.TextField()
    digest = models.CharField(max_length=64, help_text="Empty for what was never there.")
    has_changed = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["memory", "name"], name="companion_anchored_once")
        ]

    def __str__(self) -> str:
        return f"Anchor {self.pk}"
