"""What leaves the wire: the old, the surplus, and the traces of a deleted agent."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Count, F, Func, Value
from django.utils import timezone

from agents_app.models import Agent, WireEvent


def drop_old_events() -> None:
    oldest = timezone.now() - timedelta(days=min(settings.WIRE_DAYS, 36_500))
    WireEvent.objects.filter(at__lt=oldest).delete()
    sizes = WireEvent.objects.values("user", "reported").annotate(size=Count("*"))
    for crowded in sizes.filter(size__gt=settings.WIRE_EVENTS):
        trim(crowded["user"], reported=crowded["reported"])


def trim(user_id: int, *, reported: bool) -> None:
    """Each origin is counted alone, so that no flood of reports pushes out what was observed."""
    events = WireEvent.objects.filter(user=user_id, reported=reported)
    surplus = events.order_by("-pk").values("pk")[settings.WIRE_EVENTS :]
    events.filter(pk__lte=surplus[:1]).delete()


def forget_agent(*, instance: Agent, **_: Any) -> None:
    """Its own calls go by cascade. Others' calls to it stay, without it."""
    events = WireEvent.objects.filter(user=instance.user_id)
    events.filter(subject=instance.uid).update(subject="")
    events.filter(targets__contains=[instance.pk]).update(
        targets=Func(F("targets"), Value(instance.pk), function="array_remove")
    )
