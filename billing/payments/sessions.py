"""Sending someone to Stripe's own pages. No card is ever seen here."""

from contextlib import suppress
from datetime import timedelta

import stripe
from django.conf import settings
from django.utils import timezone

from billing import plans
from billing.models import Holder, Plan
from billing.payments.syncing import holding, read, seats_of
from core.errors import Conflict, NotFound

_TIME_TO_PAY = timedelta(minutes=15)


def checkout_url(holder: Holder, *, back: str, done: str) -> str:
    pk = plans.ensure_row(holder).pk
    # Two transactions, so that a customer once made is not forgotten if the session fails.
    with holding(pk) as found:
        plan = _present(found)
        _close_checkout(plan)
        if plan.customer:
            read(plan)
        if not plan.customer:
            _make_customer(plan)
    with holding(pk) as found:
        plan = _present(found)
        if plan.status in plans.RUNNING:
            raise Conflict("There is a subscription already. Change it under Manage billing.")
        _close_checkout(plan)  # Another owner may have opened one just now.
        price = settings.STRIPE_SEAT_PRICE if plan.organisation_id else settings.STRIPE_PRICE
        session = stripe.checkout.Session.create(
            mode="subscription",
            customer=plan.customer,
            line_items=[{"price": price, "quantity": seats_of(plan)}],
            allow_promotion_codes=True,
            success_url=done,
            cancel_url=back,
        )
        soon = timezone.now() + _TIME_TO_PAY
        Plan.objects.filter(pk=pk).update(checkout=session.id, due_at=soon)
    return str(session.url)


def portal_url(holder: Holder, *, done: str) -> str:
    with holding(plans.row_of(holder).pk) as plan:
        if plan is None or not plan.customer:
            raise Conflict("There is nothing to manage yet. Subscribe first.")
        return stripe.billing_portal.Session.create(customer=plan.customer, return_url=done).url


def _present(plan: Plan | None) -> Plan:
    if plan is None or plan.is_orphan:
        raise NotFound("That account or organisation was deleted just now.")
    return plan


def _make_customer(plan: Plan) -> None:
    metadata = {"fernery_plan": plan.uid}
    if plan.user:
        customer = stripe.Customer.create(email=plan.user.email, metadata=metadata)
    else:
        # Checkout asks for an address, which need not be that of an owner who may leave.
        customer = stripe.Customer.create(name=str(plan.organisation), metadata=metadata)
    Plan.objects.filter(pk=plan.pk).update(customer=customer.id)


def _close_checkout(plan: Plan) -> None:
    """A page left open in another tab could otherwise start a second subscription."""
    if plan.checkout:
        with suppress(stripe.InvalidRequestError):  # It was completed, or has expired.
            stripe.checkout.Session.expire(plan.checkout)
        Plan.objects.filter(pk=plan.pk).update(checkout="")
