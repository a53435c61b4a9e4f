"""Dropping old rows a batch at a time, so that a long backlog holds no long transaction."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

_AT_ONCE = 2000
_LONGEST_DAYS = 36_500


def purge_older(rows: QuerySet[Any], field: str, days: int) -> None:
    """0 days keeps them for good."""
    oldest = timezone.now() - timedelta(days=min(days, _LONGEST_DAYS))
    old = rows.filter(**{f"{field}__lt": oldest})
    while days and (pks := list(old.values_list("pk", flat=True)[:_AT_ONCE])):
        old.filter(pk__in=pks).delete()
