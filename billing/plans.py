"""Which plan an account or an organisation is on. Nothing here calls Stripe."""

from datetime import datetime, timedelta
from typing import Any, Literal

from django.conf import settings
from django.utils import timezone

from accounts.models import User
from billing.models import Holder, Plan
from core.audit import audit
from core.errors import InvalidArgument

Name = Literal["free", "paid", "complimentary"]

PAID_UP = ("active", "trialing")
OWING = ("past_due", "unpaid")
SEATED = (*PAID_UP, "past_due")
"""Those whose seats follow the members."""
RUNNING = (*PAID_UP, *OWING, "paused", "incomplete")
"""Best first. A second subscription beside any of these could be charged as well."""


def plan_of(holder: Holder) -> Name:
    return name_of(row_of(holder))


def set_plan(holder: Holder, name: Literal["free", "complimentary"]) -> Name:
    """Give or take away the complimentary plan, and say which now holds.

    A subscription is Stripe's to end, so its holder stays on `paid`.
    """
    if name not in ("free", "complimentary"):
        raise InvalidArgument("plan: choose free or complimentary. Only paying makes it paid.")
    plan, wanted = ensure_row(holder), name == "complimentary"
    if plan.complimentary != wanted:
        plan.complimentary = wanted
        plan.save(update_fields=["complimentary"])
        audit(
            "account.plan_changed", user_id=plan.user_id, subject=name_of(plan), actor="An operator"
        )
    return name_of(plan)


def name_of(plan: Plan) -> Name:
    if plan.complimentary:
        return "complimentary"
    grace = grace_ends(plan)
    return "paid" if plan.status in PAID_UP or (grace and timezone.now() < grace) else "free"


def grace_ends(plan: Plan) -> datetime | None:
    """While Stripe tries a failed payment again: until when the paid plan is kept."""
    if plan.status != "past_due" or plan.failing_since is None:
        return None
    return plan.failing_since + timedelta(days=settings.PAYMENT_GRACE_DAYS)


def row_of(holder: Holder) -> Plan:
    """Unsaved, if the holder has never had anything but the free plan."""
    return Plan.objects.filter(**_held_by(holder)).first() or Plan(**_held_by(holder))


def ensure_row(holder: Holder) -> Plan:
    return Plan.objects.get_or_create(**_held_by(holder))[0]


def _held_by(holder: Holder) -> dict[str, Any]:
    return {"user" if isinstance(holder, User) else "organisation": holder}
