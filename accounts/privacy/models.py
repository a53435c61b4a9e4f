from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from accounts.models import User


class AuditEvent(models.Model):
    """One line of an account's log. Other people are pointed at, so deleting them unnames them."""

    user = models.ForeignKey(User, models.CASCADE, related_name="audit_events", db_index=False)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    action = models.TextField()
    subject = models.TextField(blank=True)
    actor = models.TextField(blank=True, help_text="Who did it, if not the account's owner.")
    person = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    key = models.TextField(blank=True, help_text="The name that the key had then.")
    door = models.TextField(blank=True)
    address = models.GenericIPAddressField(null=True, blank=True)
    browser = models.TextField(blank=True)
    times = models.PositiveIntegerField(default=1, help_text="Within the hour that began with it.")

    class Meta:
        indexes = [models.Index(fields=["user", "-at"], name="audit_newest_first")]

    def __str__(self) -> str:
        return self.action


class Deletion(models.Model):
    """A closed account that is still being erased. The row goes last, after the files."""

    user = models.OneToOneField(User, models.SET_NULL, null=True, related_name="deletion")
    spaces = ArrayField(models.BigIntegerField(), default=list)
    job_files = ArrayField(models.TextField(), default=list)
    closed_at = models.DateTimeField(default=timezone.now, editable=False)
    failures = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True, help_text="Why the last attempt broke off.")

    def __str__(self) -> str:
        return f"Deletion {self.pk}"
