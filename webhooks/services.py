"""An account's webhooks. A key makes, sees and changes none that is wider than itself."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.services.keys import key_deadline
from agents_app.services.locking import lock_account
from core import limits
from core.arguments import storable
from core.audit import audit
from core.caller import Caller
from core.errors import Conflict, Forbidden, NotFound, TooLarge
from core.ids import bare_id
from memory.access import readable_collection
from memory.chores import wake_worker
from webhooks import delivering
from webhooks.arguments import NewWebhook, WebhookChanges
from webhooks.models import Delivery, Webhook, new_salt
from webhooks.queueing import DELIVER

NEEDED = ["manage", "read"]
TEST_EVENT = "webhook.test"


def list_webhooks(caller: Caller) -> QuerySet[Webhook]:
    for capability in NEEDED:
        caller.require(capability)
    webhooks = Webhook.objects.filter(user=caller.user_id or 0)
    if caller.collection is not None:
        webhooks = webhooks.filter(collection=caller.collection)
    if deadline := key_deadline(caller):
        webhooks = webhooks.filter(expires_at__lte=deadline)
    return webhooks.order_by("-pk")


def get_webhook(caller: Caller, uid: str, *, lock: bool = False) -> Webhook:
    found = list_webhooks(caller).filter(uid=bare_id(storable(uid)))
    if webhook := (found.select_for_update(no_key=True) if lock else found).first():
        return webhook
    raise NotFound("There is no such webhook.")


@transaction.atomic
def create_webhook(*, caller: Caller, wanted: NewWebhook) -> Webhook:
    """Left out, the collection and the expiry are the caller's own."""
    list_webhooks(caller)
    collection, deadline = readable_collection(caller, wanted.collection), key_deadline(caller)
    if deadline and wanted.expires_at and wanted.expires_at > deadline:
        raise Forbidden("A webhook cannot outlive the key that makes it. Give an earlier expiry.")
    lock_account(caller.user_id)
    if Webhook.objects.filter(user=caller.user_id or 0).count() >= limits.WEBHOOKS:
        raise TooLarge(f"An account may have {limits.WEBHOOKS} webhooks. Delete one first.")
    webhook = Webhook.objects.create(
        user_id=caller.user_id or 0,
        url=wanted.url,
        events=wanted.events,
        collection=collection,
        expires_at=wanted.expires_at or deadline,
    )
    _audit("webhook.created", webhook, caller)
    return webhook


@transaction.atomic
def change_webhook(*, caller: Caller, uid: str, changes: WebhookChanges) -> Webhook:
    webhook = get_webhook(caller, uid, lock=True)
    if changes.url not in (None, webhook.url) or (changes.active and webhook.stopped):
        _end_rest(webhook)
    webhook.url = changes.url or webhook.url
    webhook.events = webhook.events if changes.events is None else changes.events
    if changes.active is not None:
        webhook.stopped = None if changes.active else Webhook.Stop.PAUSED
    webhook.save()
    if changes.active is False:
        delivering.stop(webhook, Webhook.Stop.PAUSED)
    _audit("webhook.changed", webhook, caller)
    return webhook


@transaction.atomic
def rotate_secret(*, caller: Caller, uid: str, overlap_hours: float) -> Webhook:
    webhook = get_webhook(caller, uid, lock=True)
    webhook.former_salt, webhook.salt = webhook.salt, new_salt()
    webhook.former_until = timezone.now() + timedelta(hours=overlap_hours)
    webhook.save()
    _audit("webhook.secret_rotated", webhook, caller)
    return webhook


@transaction.atomic
def delete_webhook(*, caller: Caller, uid: str) -> None:
    webhook = get_webhook(caller, uid, lock=True)
    _audit("webhook.deleted", webhook, caller)
    webhook.delete()


@transaction.atomic
def send_test(*, caller: Caller, uid: str) -> Delivery:
    """While one test is waiting, another is the same one."""
    webhook = _sending(caller, uid)
    waiting = webhook.deliveries.filter(type=TEST_EVENT, status=Delivery.Status.PENDING, tries=0)
    data = {"space": caller.space.uid, "agent": None, "collection": webhook.collection}
    return waiting.first() or webhook.deliveries.create(type=TEST_EVENT, data=data)


@transaction.atomic
def resend(*, caller: Caller, uid: str, delivery: str | None = None) -> int:
    """One delivery, whatever became of it, or else all that failed. Each keeps its id."""
    deliveries = _sending(caller, uid).deliveries
    if delivery is None:
        chosen = deliveries.filter(status=Delivery.Status.FAILED)
    elif not (chosen := deliveries.filter(uid=bare_id(storable(delivery)))).exists():
        raise NotFound("This webhook has no such delivery. It may have left the log.")
    now = timezone.now()
    return chosen.update(status=Delivery.Status.PENDING, tries=0, due_at=now, queued_at=now)


def _sending(caller: Caller, uid: str) -> Webhook:
    webhook = get_webhook(caller, uid, lock=True)
    if webhook.status == "expired":
        raise Conflict("This webhook has expired. Make a new one.")
    if webhook.stopped:
        raise Conflict("This webhook is stopped. Start it again first.")
    _end_rest(webhook)
    webhook.save()
    return webhook


def _end_rest(webhook: Webhook) -> None:
    """Its owner has reason to think that it answers again."""
    webhook.silences, webhook.rests_until = 0, timezone.now()
    wake_worker(DELIVER)


def _audit(action: str, webhook: Webhook, caller: Caller) -> None:
    audit(action, user_id=webhook.user_id, subject=webhook.host, caller=caller)
