"""Retries, rests, the guard and the log."""

import threading
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone
from standardwebhooks.webhooks import WebhookVerificationError

from accounts.models import User
from core import limits
from core.tasks import housekeeping
from tests.fakes.receiver import Receiver
from tests.support.webhooks import subscribe
from webhooks import delivering, services, tasks
from webhooks.delivering import RETRY_SECONDS, deliver_due
from webhooks.models import Delivery, Webhook
from webhooks.pages.views import stopped_webhooks
from webhooks.signing import secret_of


@pytest.fixture
def webhook(owner, receiver):
    return subscribe(owner, receiver)


def queue(webhook):
    return webhook.deliveries.create(type="memory.created", data={"ids": ["é"]})


def later(seconds):
    """Moves every stored time back, and sends what is then due."""
    for model, names in [
        (Delivery, ["due_at", "queued_at", "created_at"]),
        (Webhook, ["rests_until", "leased_until", "delivered_at"]),
    ]:
        model.objects.update(**{name: F(name) - timedelta(seconds=seconds) for name in names})
    deliver_due()


def outcomes(delivery):
    delivery.refresh_from_db()
    return delivery.status, [each["status"] for each in delivery.attempts]


def test_a_retry_keeps_its_id_and_holds_up_no_other_event(webhook, receiver):
    first, second = queue(webhook), queue(webhook)
    receiver.answers = [500]
    tasks.deliver()
    assert (outcomes(first), outcomes(second)) == (("pending", [500]), ("delivered", [204]))
    later(6)
    assert outcomes(first) == ("delivered", [500, 204])
    sent = [headers["webhook-id"] for _, headers in receiver.requests]
    assert sent == [first.uid, second.uid, first.uid]
    assert receiver.verified(secret_of(webhook))[0]["data"] == {"ids": ["é"]}


def test_three_days_of_failure_stop_it_until_its_owner_returns(owner, webhook, receiver):
    delivery = queue(webhook)
    receiver.answers = [500] * 10
    deliver_due()
    for tried, pause in enumerate(RETRY_SECONDS, 1):
        later(pause * 0.5)
        assert len(receiver.requests) == tried
        later(pause * 0.61)
    assert outcomes(delivery) == ("failed", [500] * 10)
    assert [each.count for each in stopped_webhooks(owner.caller)] == [1]

    start = services.WebhookChanges(active=True)
    services.change_webhook(caller=owner.caller, uid=webhook.uid, changes=start)
    assert services.resend(caller=owner.caller, uid=webhook.uid) == 1
    deliver_due()
    assert outcomes(delivery)[0] == "delivered"
    assert list(stopped_webhooks(owner.caller)) == []


def test_an_overloaded_receiver_rests_as_long_as_it_asks(webhook, receiver):
    first, second = queue(webhook), queue(webhook)
    receiver.answers = [(429, {"Retry-After": "120"})]
    deliver_due()
    later(100)
    assert len(receiver.requests) == 1
    later(21)
    assert (outcomes(first), outcomes(second)) == (("delivered", [429, 204]), ("delivered", [204]))


def test_gone_stops_it_at_once(webhook, receiver):
    first, second = queue(webhook), queue(webhook)
    receiver.answers = [410]
    deliver_due()
    assert (outcomes(first), outcomes(second)) == (("failed", [410]), ("failed", []))
    assert Webhook.objects.get().status == "gone"


def test_the_guard_holds_at_each_attempt_and_no_redirect_is_followed(webhook, receiver, settings):
    delivery = queue(webhook)
    receiver.answers = [(307, {"Location": receiver.url})]
    deliver_due()
    settings.FETCH_ALLOWED_HOSTS = []
    later(6)
    assert (outcomes(delivery), len(receiver.requests)) == (("pending", [307, None]), 1)
    redirected, refused = (each["error"] for each in delivery.attempts)
    assert "Redirects" in redirected
    assert "127.0.0.1" in refused
    assert "pathsecret" not in refused


def test_a_stalled_receiver_delays_no_other(owner, webhook, receiver, settings, monkeypatch):
    monkeypatch.setattr(limits, "WEBHOOK_SECONDS", 1)
    released = threading.Event()
    receiver.answers = [released]
    with Receiver() as quick:
        settings.FETCH_ALLOWED_HOSTS += [quick.host]
        stalled, other = queue(webhook), subscribe(owner, quick)
        queue(other), queue(other)
        deliver_due()
    released.set()
    assert outcomes(stalled) == ("pending", [None])
    assert "too long" in stalled.attempts[0]["error"]
    other.refresh_from_db(), webhook.refresh_from_db()
    assert len(quick.requests) == 2
    assert other.rests_until < webhook.rests_until - timedelta(seconds=2)


def test_what_a_dead_worker_held_is_sent_when_its_lease_ends(webhook, receiver):
    delivery = queue(webhook)
    assert delivering._claim() == delivery
    deliver_due()
    assert receiver.requests == []
    later(delivering.LEASE.total_seconds() + 1)
    assert outcomes(delivery) == ("delivered", [204])


def test_a_suspended_account_sends_nothing(webhook, receiver):
    delivery = queue(webhook)
    User.objects.update(is_active=False)
    deliver_due()
    assert outcomes(delivery) == ("pending", [])


def test_both_secrets_sign_during_an_overlap(owner, webhook, receiver):
    def accepts(secret):
        queue(webhook)
        deliver_due()
        try:
            return len(receiver.verified(secret)) == 1
        except WebhookVerificationError:
            return False

    def rotate(hours):
        made = services.rotate_secret(caller=owner.caller, uid=webhook.uid, overlap_hours=hours)
        return secret_of(made)

    first, second = secret_of(webhook), rotate(1)
    assert (accepts(first), accepts(second)) == (True, True)
    third = rotate(0)
    assert (accepts(first), accepts(second), accepts(third)) == (False, False, True)


def test_the_log_is_purged_with_what_a_deleted_webhook_left(webhook, settings):
    settings.WEBHOOK_DAYS = 1
    old = {"created_at": timezone.now() - timedelta(days=2), "type": "x", "data": {}}
    webhook.deliveries.create(status="delivered", **old)
    waiting, recent = webhook.deliveries.create(**old), queue(webhook)
    Delivery.objects.create(webhook_id=webhook.pk + 1, type="x", data={})
    housekeeping()
    assert set(Delivery.objects.all()) == {waiting, recent}
