from celery import shared_task
from django.core.cache import cache

from memory.chores import wake_worker
from webhooks import delivering
from webhooks.queueing import DELIVER

_SENDING = "webhooks:sending"


@shared_task
def deliver() -> None:
    """One worker at a time, so that slow receivers never keep the others from jobs."""
    if not cache.add(_SENDING, True, delivering.LEASE.total_seconds()):
        return
    try:
        delivering.deliver_due()
    finally:
        cache.delete(_SENDING)
    if delivering.ready_webhooks().exists():
        wake_worker(DELIVER)
