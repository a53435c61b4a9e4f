"""Sending what is due, and deciding when to try again."""

import random
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from core import limits
from webhooks.models import Delivery, Webhook
from webhooks.posting import Attempt, post

RETRY_SECONDS = (5, 300, 1_800, 7_200, 18_000, 36_000, 50_400, 72_000, 86_400)
"""The schedule that Standard Webhooks suggests: ten tries in a little over three days."""
PATIENCE = timedelta(days=3)
TURN_SECONDS = 20
LEASE = timedelta(seconds=4 * limits.WEBHOOK_SECONDS)

_AT_ONCE = 8
_LOOK_AGAIN_SECONDS = 0.25
_LONGEST_REST_SECONDS = 600
_LONGEST_ASKED_SECONDS = 3_600
_ATTEMPTS_KEPT = 20
_JITTER = random.SystemRandom()


def due_deliveries() -> QuerySet[Delivery]:
    return Delivery.objects.filter(status=Delivery.Status.PENDING, due_at__lte=timezone.now())


def ready_webhooks() -> QuerySet[Webhook]:
    now = timezone.now()
    return Webhook.objects.filter(
        Q(expires_at=None) | Q(expires_at__gt=now),
        Q(leased_until=None) | Q(leased_until__lt=now),
        Exists(due_deliveries().filter(webhook=OuterRef("pk"))),
        stopped=None,
        rests_until__lte=now,
        user__is_active=True,
    )


def deliver_due() -> None:
    """For one turn. A webhook has one request under way at most, so a slow one delays no other."""
    deadline = time.monotonic() + TURN_SECONDS
    under_way: dict[Future[Attempt], Delivery] = {}
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        while True:
            while len(under_way) < _AT_ONCE and time.monotonic() < deadline and (due := _claim()):
                under_way[pool.submit(post, due)] = due
            if not under_way:
                return
            for ended in wait(under_way, _LOOK_AGAIN_SECONDS, FIRST_COMPLETED).done:
                _record(under_way.pop(ended), ended.result())


def stop(webhook: Webhook, why: Webhook.Stop) -> None:
    """What was still to be sent counts as failed, and can be sent again later."""
    Webhook.objects.filter(pk=webhook.pk).update(stopped=why)
    webhook.deliveries.filter(status=Delivery.Status.PENDING).update(status=Delivery.Status.FAILED)


@transaction.atomic
def _claim() -> Delivery | None:
    free = ready_webhooks().select_for_update(skip_locked=True, no_key=True, of=["self"])
    if not (webhook := free.order_by("rests_until").first()):
        return None
    if delivery := due_deliveries().filter(webhook=webhook).order_by("due_at").first():
        Webhook.objects.filter(pk=webhook.pk).update(leased_until=timezone.now() + LEASE)
        delivery.webhook = webhook
    return delivery


@transaction.atomic
def _record(sent: Delivery, attempt: Attempt) -> None:
    webhook = Webhook.objects.select_for_update(no_key=True).filter(pk=sent.webhook_id).first()
    delivery = Delivery.objects.filter(pk=sent.pk).first()
    if webhook is None or delivery is None:
        return
    now, asked = timezone.now(), min(attempt.retry_after, _LONGEST_ASKED_SECONDS)
    delivery.attempts = [*delivery.attempts, attempt.logged()][-_ATTEMPTS_KEPT:]
    delivery.tries += 1
    if attempt.succeeded:
        delivery.status, webhook.delivered_at = Delivery.Status.DELIVERED, now
    elif delivery.tries > len(RETRY_SECONDS):
        delivery.status = Delivery.Status.FAILED
    else:
        pause = RETRY_SECONDS[delivery.tries - 1] * _JITTER.uniform(1, 1.1)
        delivery.due_at = now + timedelta(seconds=max(pause, asked))
    delivery.save(update_fields=["attempts", "tries", "status", "due_at"])

    webhook.silences = webhook.silences + 1 if attempt.unheard else 0
    rest = max(min(2**webhook.silences, _LONGEST_REST_SECONDS), asked) if attempt.unheard else 0
    webhook.rests_until, webhook.leased_until = now + timedelta(seconds=rest), None
    webhook.save(update_fields=["delivered_at", "silences", "rests_until", "leased_until"])
    if attempt.succeeded or webhook.stopped or webhook.url != sent.webhook.url:
        return
    if attempt.status == 410:
        stop(webhook, Webhook.Stop.GONE)
    elif now - max(delivery.queued_at, webhook.delivered_at or delivery.queued_at) > PATIENCE:
        stop(webhook, Webhook.Stop.FAILING)
