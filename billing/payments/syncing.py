"""Bringing a plan into line with Stripe.

Nothing is believed but what Stripe says when it is asked, and it is asked under the plan's lock.
So it does not matter which event prompted the question, or how often, or in what order.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

import stripe
from django.db import transaction
from django.utils import timezone

from billing import plans
from billing.ceiling import lock
from billing.models import Plan
from billing.payments import mirror
from billing.payments.client import calling, cause_of
from core.audit import audit
from orgs.models import Membership

FRESH_FOR = timedelta(hours=6)
_AFTER_A_CHANGE = timedelta(minutes=10)
_UNSUBSCRIBED = {"status": "", "seats": 0, "renews_at": None, "ends_at": None}


@contextmanager
def holding(pk: int) -> Iterator[Plan | None]:
    """A transaction in which nobody else speaks to Stripe of this plan. None if it has gone."""
    with calling(), transaction.atomic():
        lock(f"plan {pk}")
        yield Plan.objects.filter(pk=pk).first()


def sync(pk: int) -> None:
    with holding(pk) as plan:
        if plan and plan.is_orphan:
            _end(plan)
        elif plan and plan.customer:
            read(plan)


def read(plan: Plan) -> None:
    """Call it inside `holding`."""
    customer = stripe.Customer.retrieve(plan.customer)
    if getattr(customer, "deleted", False):
        mirror.drop(plan.customer)
        _save(plan, _UNSUBSCRIBED | {"customer": "", "checkout": ""})
        return
    found = list(stripe.Subscription.list(customer=plan.customer, status="all").auto_paging_iter())
    found.sort(key=_precedence)
    problem = ""
    try:
        found[:1] = [_with_seats(each, seats_of(plan)) for each in found[:1]]
    except (stripe.InvalidRequestError, stripe.PermissionError) as error:
        # Whether it is paid for must be recorded all the same.
        problem = f"The seats were not changed. {cause_of(error)}"
    mirror.keep(customer, found)
    _save(plan, _values(found[0]) if found else _UNSUBSCRIBED, problem)


def seats_of(plan: Plan) -> int:
    if plan.organisation_id is None:
        return 1
    return max(1, Membership.objects.filter(organisation=plan.organisation_id).count())


def _precedence(subscription: stripe.Subscription) -> tuple[int, int]:
    ranks = {status: rank for rank, status in enumerate(plans.RUNNING)}
    return ranks.get(subscription.status, len(ranks)), -subscription.created


def _with_seats(subscription: stripe.Subscription, seats: int) -> stripe.Subscription:
    item = subscription["items"].data[0]
    if subscription.status not in plans.SEATED or item.quantity == seats:
        return subscription
    return stripe.Subscription.modify(
        subscription.id,
        items=[{"id": item.id, "quantity": seats}],
        proration_behavior="create_prorations",
    )


def _values(subscription: stripe.Subscription) -> dict[str, Any]:
    item = subscription["items"].data[0]
    ends = subscription.ended_at or subscription.cancel_at
    if subscription.cancel_at_period_end and not ends:
        ends = item.current_period_end
    return {
        "status": subscription.status,
        "seats": item.quantity or 0,
        "renews_at": None if ends else _moment(item.current_period_end),
        "ends_at": _moment(ends) if ends else None,
    }


def _moment(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _save(plan: Plan, values: dict[str, Any], problem: str = "") -> None:
    """Only these columns: the holder may have gone meanwhile, or been given another plan."""
    now, before = timezone.now(), plan.status
    # Stripe acts at these times, and its word of that may be lost.
    changes = [at + _AFTER_A_CHANGE for at in (values["renews_at"], values["ends_at"]) if at]
    values = values | {
        "failing_since": (plan.failing_since or now) if values["status"] in plans.OWING else None,
        "checked_at": now,
        "due_at": min([now + FRESH_FOR, *(at for at in changes if at > now)]),
        "error": problem,
    }
    Plan.objects.filter(pk=plan.pk).update(**values)
    plan.refresh_from_db()
    if plan.status != before:
        subject = (plan.status or "canceled").replace("_", " ")
        audit("account.subscription_changed", user_id=plan.user_id, subject=subject, actor="Stripe")


def _end(plan: Plan) -> None:
    """Deleting a customer cancels their subscriptions at once, and removes their cards."""
    if plan.customer:
        try:
            stripe.Customer.delete(plan.customer)
        except stripe.InvalidRequestError as error:
            if error.code != "resource_missing":
                raise
        mirror.drop(plan.customer)
    plan.delete()
