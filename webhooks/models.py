import secrets
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from core import limits
from core.ids import ID_LENGTH, new_id


def new_salt() -> str:
    return secrets.token_hex(16)


class Webhook(models.Model):
    """An address that is told of events in an account's own space and in its agents'."""

    class Stop(models.TextChoices):
        PAUSED = "paused", "You paused it"
        GONE = "gone", "It answered 410 Gone"
        FAILING = "failing", "It took nothing for three days"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="webhooks")
    url = models.TextField(help_text="Its path may be a secret.")
    events = ArrayField(
        models.CharField(max_length=40), blank=True, help_text="Empty is all, now and later."
    )
    collection = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    salt = models.CharField(max_length=32, default=new_salt, editable=False)
    former_salt = models.CharField(max_length=32, blank=True, editable=False)
    former_until = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    expires_at = models.DateTimeField(null=True, blank=True)
    stopped = models.TextField(choices=Stop, null=True, blank=True)

    delivered_at = models.DateTimeField(null=True, blank=True)
    silences = models.PositiveIntegerField(default=0, help_text="Unanswered tries in a row.")
    rests_until = models.DateTimeField(default=timezone.now)
    leased_until = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.uid

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def status(self) -> str:
        if self.expires_at and self.expires_at <= timezone.now():
            return "expired"
        return self.stopped or "active"


class Delivery(models.Model):
    """One event on its way to one webhook, and afterwards the record of that."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    # With a constraint, deleting a webhook could fail a write that had just queued an event.
    webhook = models.ForeignKey(
        Webhook, models.CASCADE, related_name="deliveries", db_constraint=False, db_index=False
    )
    type = models.CharField(max_length=40)
    data = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now, editable=False, db_index=True)
    status = models.TextField(choices=Status, default=Status.PENDING.value)
    due_at = models.DateTimeField(default=timezone.now)
    queued_at = models.DateTimeField(default=timezone.now, help_text="When it was last sent off.")
    tries = models.PositiveSmallIntegerField(default=0, help_text="Since it was last sent off.")
    attempts = models.JSONField(default=list, help_text="The latest, oldest first.")

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(fields=["webhook", "id"], name="delivery_log"),
            models.Index(
                fields=["webhook", "due_at"], condition=Q(status="pending"), name="delivery_due"
            ),
        ]

    def __str__(self) -> str:
        return self.uid
