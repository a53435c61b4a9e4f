"""What beat does each minute, so that nothing depends on a webhook or on Stripe being up."""

import logging
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from billing import plans
from billing.models import Plan
from billing.payments import mirror
from billing.payments.client import StripeDown, StripeRefused, calling, cause_of
from billing.payments.syncing import FRESH_FOR, sync
from core.errors import trace

logger = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=5)
TURN_SECONDS = 20


def reconcile() -> None:
    deadline = time.monotonic() + TURN_SECONDS
    for pk in list(_owed().values_list("pk", flat=True)):
        try:
            sync(pk)
        except Exception as error:
            _postpone(pk, error)
            if isinstance(error, StripeDown):
                return
        if time.monotonic() > deadline:
            return
    mirror.drop_old_events()
    for price in {settings.STRIPE_PRICE, settings.STRIPE_SEAT_PRICE}:
        # Logged, and the page does without.
        with suppress(StripeDown, StripeRefused), calling():
            mirror.refresh_price(price, older_than=FRESH_FOR)


def _owed() -> QuerySet[Plan]:
    orphan = Q(user=None, organisation=None)
    seated = Plan.objects.filter(organisation__isnull=False, status__in=plans.SEATED)
    miscounted = seated.annotate(members=Count("organisation__members")).exclude(seats=F("members"))
    changed = (orphan | Q(pk__in=miscounted.values("pk"))) & Q(error="")
    due = (orphan | ~Q(customer="")) & Q(due_at__lte=timezone.now())
    return Plan.objects.filter(changed | due).order_by("due_at")


def _postpone(pk: int, error: Exception) -> None:
    is_stripes = isinstance(error, StripeDown | StripeRefused)
    if not is_stripes:
        logger.error("A plan could not be reconciled.\n%s", trace(error))
    cause = cause_of(error.__cause__ if is_stripes else error)
    Plan.objects.filter(pk=pk).update(error=cause, due_at=timezone.now() + RETRY_AFTER)
