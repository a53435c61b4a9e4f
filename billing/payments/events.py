"""Stripe's webhooks. An event only says whom to ask about; nothing else in it is believed.

dj-stripe's own view is not used, since it stores each request before it checks the signature.
"""

from contextlib import suppress

import orjson
import stripe
from django.conf import settings
from django.utils import timezone

from billing.models import Plan
from billing.payments import mirror
from billing.payments.syncing import sync
from core.errors import InvalidArgument

TOLERANCE_SECONDS = 300
_HEEDED = ("checkout.session.", "customer.subscription.", "customer.deleted", "invoice.")


def receive(body: bytes, signature: str) -> None:
    _verify(body, signature)
    try:
        event = orjson.loads(body)
        uid, kind = str(event["id"]), str(event["type"])
        if not kind.startswith(_HEEDED):
            return
        about = event["data"]["object"]
        customer = about["id"] if about["object"] == "customer" else about.get("customer")
    except (ValueError, KeyError, TypeError):
        raise InvalidArgument("The body is not one of Stripe's snapshot events.") from None
    # The Stripe account may sell other things too.
    plan = Plan.objects.filter(customer=customer).first() if customer else None
    if plan is None or mirror.was_handled(uid):
        return
    # Should Stripe not answer now, beat asks again sooner than Stripe would call again.
    Plan.objects.filter(pk=plan.pk).update(due_at=timezone.now())
    sync(plan.pk)
    if Plan.objects.filter(customer=customer).exists():
        mirror.note_handled(uid, kind, customer)


def _verify(body: bytes, signature: str) -> None:
    for secret in settings.STRIPE_WEBHOOK_SECRETS if signature.isascii() else ():
        with suppress(stripe.SignatureVerificationError, UnicodeDecodeError):
            stripe.WebhookSignature.verify_header(body, signature, secret, TOLERANCE_SECONDS)
            return
    raise InvalidArgument(
        f"Stripe-Signature is missing, wrong, or more than {TOLERANCE_SECONDS} seconds old."
    )
