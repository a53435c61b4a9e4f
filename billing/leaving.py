"""A plan's part in exporting an account, and in deleting an account or an organisation."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from billing import plans
from billing.models import Plan
from billing.tasks import RECONCILE
from core.holdings import Consequence, Exported, Goes, Records, Stays
from memory.chores import wake_worker
from orgs.models import Organisation

_EXPORTED = ("customer", "status", "renews_at", "ends_at", "failing_since")


def exported(user_id: int) -> Iterator[Exported]:
    for plan in Plan.objects.filter(user=user_id):
        row = {"plan": plans.name_of(plan)} | {name: getattr(plan, name) for name in _EXPORTED}
        yield Records("billing", [row])


def consequences(user_id: int) -> Iterator[Consequence]:
    for plan in Plan.objects.filter(user=user_id).exclude(customer=""):
        if not settings.BILLING:
            yield Stays("Your record at Stripe, until the operator switches billing on again")
            return
        if plan.status in plans.RUNNING:
            yield Goes("Your subscription, which ends at once and is not refunded")
        yield Stays("Past invoices and payments, which Stripe keeps")


def release_account(user_id: int) -> None:
    _release(Plan.objects.filter(user=user_id))


def release_organisation(*, instance: Organisation, **_: Any) -> None:
    _release(Plan.objects.filter(organisation=instance))


def _release(held: QuerySet[Plan]) -> None:
    """Stripe is told by a worker, so a deletion never waits for it, nor is lost if it is down."""
    if not settings.BILLING:
        held.filter(customer="").delete()
    released = held.update(user=None, organisation=None, error="", due_at=timezone.now())
    if released and settings.BILLING:
        wake_worker(RECONCILE)
