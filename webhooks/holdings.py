"""An account's webhooks, for its export, its deletion and the retention of their log."""

from collections.abc import Iterator

from django.conf import settings
from django.db.models import Exists, OuterRef

from core import hooks
from core.holdings import Consequence, Exported, Goes, Records
from core.purging import purge_older
from memory.rendering import counted
from webhooks.models import Delivery, Webhook


@hooks.account_exporting.register
def export(user_id: int) -> Iterator[Exported]:
    """The host alone, since a path may be a secret."""
    shown = ("uid", "host", "events", "collection", "status", "created_at", "expires_at")
    webhooks = Webhook.objects.filter(user=user_id).order_by("pk")
    yield Records("webhooks", [{name: getattr(each, name) for name in shown} for each in webhooks])
    log = Delivery.objects.filter(webhook__user=user_id).order_by("pk")
    columns = ("uid", "webhook__uid", "type", "data", "created_at", "status", "attempts")
    yield Records("webhook_deliveries", log.values(*columns).iterator())


@hooks.account_consequences.register
def consequences(user_id: int) -> Iterator[Consequence]:
    if count := Webhook.objects.filter(user=user_id).count():
        yield Goes(counted(count, "webhook", "webhooks"))


@hooks.account_changed_hands.register
@hooks.account_deleting.register
def fall_silent(user_id: int) -> None:
    Webhook.objects.filter(user=user_id).delete()


@hooks.housekeeping.register
def drop_old_deliveries() -> None:
    ended = Delivery.objects.exclude(status=Delivery.Status.PENDING)
    purge_older(ended, "created_at", settings.WEBHOOK_DAYS)
    # One that still waits is given the whole of its schedule, however short the log is.
    purge_older(Delivery.objects.all(), "queued_at", max(settings.WEBHOOK_DAYS, 7))
    Delivery.objects.filter(~Exists(Webhook.objects.filter(pk=OuterRef("webhook")))).delete()
