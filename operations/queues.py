"""The work that is waiting, read from Postgres."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Min, Q
from django.utils import timezone

from memory.models import UNFINISHED, Chore, Job, Pending


class Queue(NamedTuple):
    name: str
    kind: str
    waiting: int
    running: int
    retrying: int
    """Those of the waiting whose last turn broke off."""
    due_since: datetime | None

    @property
    def lag_seconds(self) -> float:
        """How long its most overdue piece of work has been waiting for a worker."""
        return (timezone.now() - self.due_since).total_seconds() if self.due_since else 0


def queues() -> list[Queue]:
    """Every kind, even if empty, so that a metric reads 0 and does not vanish."""
    now = timezone.now()
    free = Q(leased_until=None) | Q(leased_until__lt=now)
    sums = {
        "waiting": Count("pk", filter=free),
        "running": Count("pk", filter=Q(leased_until__gte=now)),
        "retrying": Count("pk", filter=free & Q(attempts__gt=0)),
        "due_since": Min("due_at", filter=free & Q(due_at__lte=now)),
    }
    found = []
    for name, kinds, rows in [
        ("jobs", Job.Kind.values, Job.objects.filter(status__in=UNFINISHED).values("kind")),
        ("chores", Chore.Kind.values, Chore.objects.values("kind")),
    ]:
        busy = {row["kind"]: Queue(name, **row) for row in rows.annotate(**sums).order_by()}
        found += [busy.get(kind, Queue(name, kind, 0, 0, 0, None)) for kind in kinds]
    return found


def unorganised_memories() -> int:
    return Pending.objects.count()
