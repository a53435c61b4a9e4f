"""What a person is told on the dashboard, of their account and the organisations they own."""

from collections.abc import Iterator

from django.conf import settings
from django.db.models import Q
from django.urls import reverse
from django.utils.formats import date_format

from accounts.models import User
from billing import ceiling, plans
from billing.models import Holder, Plan
from core.caller import Caller
from core.pages import Example, Matter
from orgs.models import Organisation, Role


def matters(caller: Caller) -> Iterator[Matter]:
    if not settings.BILLING or caller.user_id is None:
        return
    person = User(pk=caller.user_id)
    owned = list(Organisation.objects.filter(members__user=person, members__role=Role.OWNER))
    rows = Plan.objects.filter(Q(user=person) | Q(organisation__in=owned))
    held = {plan.holder: plan for plan in rows.select_related("user", "organisation")}
    holders: list[Holder] = [person, *owned]
    # Only these are counted: the others may hold millions.
    free = [each for each in holders if plans.name_of(held.get(each, Plan())) == "free"]
    fills = dict(zip(free, ceiling.fills_of(free), strict=True))
    found = [
        _example(holder, text)
        for holder in holders
        if (text := _notice(held.get(holder, Plan()), fills.get(holder)))
    ]
    if found:
        url, count = found[0].url, len(found)
        yield Matter(title="Billing", icon="credit-card", count=count, url=url, examples=found)


def _example(holder: Holder, text: str) -> Example:
    if isinstance(holder, User):
        return Example(text=text, url=reverse("billing"))
    return Example(text=text, url=reverse("org_billing", args=[holder.uid]), where=holder.name)


def _notice(plan: Plan, fill: ceiling.Fill | None) -> str:
    """Only the free plan has a `fill`."""
    if plans.name_of(plan) == "paid" and (until := plans.grace_ends(plan)):
        return f"A payment failed. Pay by {date_format(until, 'j F')} to keep the paid plan."
    if fill is None:
        return ""
    if plan.status in plans.OWING:
        return "A payment failed, so the free plan's ceiling applies."
    if fill.is_full:
        return "The free plan is full: nothing new is stored."
    return f"{fill.used:,} of {fill.ceiling:,} free memories are used." if fill.is_near else ""
