"""Subscribing, failing to pay and cancelling, against a fake Stripe."""

import json
import os
import subprocess
import sys
from datetime import timedelta

import pytest
from django.apps import apps
from django.core.cache import cache
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from accounts.privacy.closing import close_account, plan_deletion
from accounts.privacy.erasing import erase_closed_accounts
from billing.models import Plan
from billing.plans import plan_of
from billing.tasks import reconcile
from core import limits
from core.errors import OverQuota
from orgs.services.members import remove_member
from orgs.services.organisations import delete_organisation
from tests.fakes.stripe import KEY, SECRET, FakeStripe, signature
from tests.support.bundles import add
from tests.support.memory import listed, tables_holding
from tests.support.orgs import make_org

pytestmark = pytest.mark.usefixtures("djstripe")


@pytest.fixture
def stripe(settings, hashed, owner, client, caplog):
    from billing.payments.client import configure

    with FakeStripe() as fake:
        settings.BILLING, settings.FREE_MEMORIES, settings.STRIPE_API_HOST = True, 1, fake.url
        settings.STRIPE_WEBHOOK_SECRETS = ["whsec_replaced", SECRET]
        settings.STRIPE_PRICE, settings.STRIPE_SEAT_PRICE = "price_person", "price_seat"
        configure()
        cache.delete(f"billing:{owner.user.pk}")
        client.force_login(owner.user)
        yield fake
    assert "were not copied" not in "".join(each.msg for each in caplog.get_records("call"))


def post(body, signed):
    stranger = Client(enforce_csrf_checks=True)
    headers = {"Stripe-Signature": signed}
    reply = stranger.post(reverse("stripe_webhook"), body, "application/json", headers=headers)
    return reply.status_code


def deliver(events):
    bodies = [json.dumps(event).encode() for event in events]
    return {post(body, signature(body)) for body in bodies}


def go(client, name, *arguments):
    """Where a button sends the browser."""
    return client.post(reverse(name, args=arguments))["Refresh"].removeprefix("0; url=")


def subscribe(client, stripe):
    events = stripe.pay(go(client, "billing_checkout"))
    assert deliver(events) == {204}
    return events


def later():
    Plan.objects.update(due_at=timezone.now())
    reconcile()


def stored():
    models = [Plan, *apps.get_app_config("djstripe").get_models()]
    return [list(model.objects.values()) for model in models if model._meta.managed]


def test_subscribe_fail_a_payment_and_cancel(client, owner, stripe):
    def page():
        return client.get(reverse("billing")).text

    def is_full():
        try:
            add(owner, f"Note {len(listed(owner))}.")
        except OverQuota:
            return True
        return False

    reconcile()
    assert (is_full(), is_full()) == (False, True)
    assert "$8.00 USD/month" in page()
    subscribe(client, stripe)
    assert (plan_of(owner.user), is_full(), "Renews" in page()) == ("paid", False, True)
    assert apps.get_model("djstripe.Subscription").objects.get().status == "active"
    assert client.post(reverse("billing_checkout")).status_code == 409
    assert go(client, "billing_portal").startswith(f"{stripe.url}/p/session/")

    deliver(stripe.fail_payment())
    assert (is_full(), "Unless it is paid by" in page()) == (False, True)
    assert "A payment failed" in client.get("/app/").text
    Plan.objects.update(failing_since=timezone.now() - timedelta(days=7, seconds=1))
    deliver(stripe.fail_payment())
    assert (is_full(), "applies until it is paid" in page()) == (True, True)
    deliver(stripe.change("invoice.paid", status="active"))
    assert (is_full(), Plan.objects.get().failing_since) == (False, None)

    deliver(stripe.cancel_at_period_end())
    assert (is_full(), "Cancelled" in page()) == (False, True)
    deliver(stripe.end())
    assert (plan_of(owner.user), is_full(), len(listed(owner))) == ("free", True, 5)
    subscribe(client, stripe)
    assert (plan_of(owner.user), len(stripe.customers)) == ("paid", 1)

    assert [each for each in tables_holding("owner@example.com") if "stripe" in each] == []
    assert "telemetry" not in json.dumps(stripe.calls).lower()


def test_forged_replayed_late_and_disordered_events_change_nothing(client, owner, stripe):
    paid = stripe.pay(go(client, "billing_checkout"))
    body = json.dumps(paid[1]).encode()
    before, calls = stored(), len(stripe.calls)
    forged = [signature(body, secret="whsec_guess"), signature(b"{}"), "", "t=x", "t=1,v1=é"]
    assert {post(body, each) for each in [*forged, signature(body, age=301)]} == {400}
    assert {post(odd, signature(odd)) for odd in (b"\xff", b"[]", b"{}")} == {400}
    foreign = paid[1] | {"data": {"object": {"object": "invoice", "customer": "cus_other"}}}
    assert deliver([foreign, paid[1] | {"type": "payout.paid"}]) == {204}
    assert (stored(), len(stripe.calls), plan_of(owner.user)) == (before, calls, "free")

    assert (deliver(paid[:0:-1]), plan_of(owner.user)) == ({204}, "paid")
    failed = stripe.fail_payment()
    deliver(stripe.end())
    assert (deliver([*failed, paid[0]]), Plan.objects.get().status) == ({204}, "canceled")
    before, calls = stored(), len(stripe.calls)
    assert (deliver(paid), stored(), len(stripe.calls)) == ({204}, before, calls)


def test_with_no_webhook_coming_back_or_the_reconcile_finds_out(client, owner, stripe):
    abandoned, url = go(client, "billing_checkout"), go(client, "billing_checkout")
    with pytest.raises(AssertionError, match="expired"):
        stripe.pay(abandoned)
    client.get(reverse("billing_return"))
    assert plan_of(owner.user) == "free"
    stripe.pay(url)
    assert "Paid plan" in client.get(reverse("billing_return"), follow=True).text
    stripe.change(status="unpaid")
    reconcile()
    assert plan_of(owner.user) == "paid"
    later()
    assert plan_of(owner.user) == "free"
    deliver(stripe.delete_customer(Plan.objects.get().customer))
    subscribe(client, stripe)
    assert plan_of(owner.user) == "paid"


def test_stripe_down_or_refusing_is_a_clear_error(client, owner, stripe, settings, monkeypatch):
    settings.STRIPE_PRICE = "price_mistyped"
    refused = client.post(reverse("billing_checkout"))
    assert (refused.status_code, "Tell whoever runs the server" in refused.text) == (503, True)
    settings.STRIPE_PRICE = "price_person"
    subscribe(client, stripe)
    assert len(stripe.customers) == 1

    ended, stripe.down = stripe.end(), True
    down = client.post(reverse("billing_portal"))
    assert (down.status_code, "is not answering" in down.text) == (503, True)
    assert deliver(ended) == {503}
    reconcile()
    assert (plan_of(owner.user), Plan.objects.get().error) == ("paid", "APIError")
    stripe.down = False
    assert (deliver(ended), plan_of(owner.user), Plan.objects.get().error) == ({204}, "free", "")
    monkeypatch.setattr(limits, "STRIPE_VISITS_A_MINUTE", 3)
    assert client.post(reverse("billing_portal")).status_code == 429


def test_an_organisation_pays_by_seat_until_it_is_deleted(
    client, owner, teammate, outsider, stripe
):
    def seats():
        reconcile()
        return stripe.latest["items"]["data"][0]["quantity"], Plan.objects.get().seats

    acme = make_org(owner)
    acme.join(teammate, role="admin")
    for person, status in ((teammate, 403), (outsider, 404)):
        (other := Client()).force_login(person.user)
        assert other.get(reverse("org_billing", args=[acme.uid])).status_code == status
        for name in ("org_billing_checkout", "org_billing_portal"):
            assert other.post(reverse(name, args=[acme.uid])).status_code == status
    reconcile()
    assert "1,200 JPY/month" in client.get(reverse("org_billing", args=[acme.uid])).text
    deliver(stripe.pay(go(client, "org_billing_checkout", acme.uid)))
    assert (plan_of(acme.organisation), plan_of(owner.user), seats()) == ("paid", "free", (2, 2))
    acme.join(outsider)
    assert seats() == (3, 3)
    remove_member(caller=owner.caller, org=acme.uid, member=acme.membership(teammate).uid)
    assert seats() == (2, 2)

    acme.join(teammate)
    stripe.refused = ["POST /v1/subscriptions"]
    deliver(stripe.fail_payment())
    assert Plan.objects.filter(status="past_due", error__startswith="The seats were not").exists()

    customer = Plan.objects.get().customer
    delete_organisation(caller=owner.caller, org=acme.uid)
    reconcile()
    assert (stripe.latest["status"], tables_holding(customer)) == ("canceled", [])


def test_deleting_an_account_cancels_even_if_stripe_is_down_then(client, owner, stripe):
    events = subscribe(client, stripe)
    customer, stripe.down = Plan.objects.get().customer, True
    assert "Your subscription" in str(plan_deletion(owner.user).goes)
    close_account(user=owner.user)
    erase_closed_accounts()
    reconcile()
    assert (stripe.latest["status"], tables_holding("owner@example.com")) == ("active", [])
    stripe.down = False
    later()
    assert (stripe.latest["status"], stripe.customers[customer]["deleted"]) == ("canceled", True)
    assert deliver(events) == {204}
    assert tables_holding(customer) == tables_holding(stripe.latest["id"]) == []


_LOAD = """
import sys, django
django.setup()
import config.urls, billing.tasks
from config.celery import app
from django.contrib import admin
stripe = sys.modules.get("stripe")
shown = sorted(m.__name__ for m in admin.site._registry if m._meta.app_label == "djstripe")
is_scheduled = billing.tasks.RECONCILE in app.conf.beat_schedule
print(stripe and stripe.enable_telemetry, is_scheduled, shown)
"""
_ON = {"SECRET_KEY": KEY, "WEBHOOK_SECRET": SECRET, "PRICE": "price_person"}


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({}, "None False []"),
        (_ON, "False True ['Event', 'Subscription']"),
        (_ON | {"WEBHOOK_SECRET": ""}, "FERNERY_STRIPE_WEBHOOK_SECRET must be"),
    ],
    ids=["off", "on", "half"],
)
def test_the_settings_decide_what_is_loaded(db, given, said):
    env = os.environ | {f"FERNERY_STRIPE_{name}": value for name, value in given.items()}
    run = subprocess.run([sys.executable, "-c", _LOAD], env=env, capture_output=True, text=True)
    assert said in run.stdout + run.stderr
