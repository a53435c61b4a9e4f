"""Purging the records of accounts that would otherwise grow without end."""

from django.conf import settings
from django.contrib.admin.models import LogEntry

from accounts.models import ApiKey
from accounts.privacy.models import AuditEvent
from core.purging import purge_older


def purge() -> None:
    purge_older(AuditEvent.objects.all(), "at", settings.AUDIT_DAYS)
    purge_older(LogEntry.objects.all(), "action_time", settings.AUDIT_DAYS)
    # A dead key is listed for as long as the log may name it.
    purge_older(ApiKey.objects.all(), "revoked_at", settings.AUDIT_DAYS)
    purge_older(ApiKey.objects.all(), "expires_at", settings.AUDIT_DAYS)
