"""dj-stripe's tables: subscriptions, prices and handled events, with no personal data."""

import logging
from collections.abc import Iterable
from datetime import timedelta

import stripe
from django.db import transaction
from django.utils import timezone
from djstripe.models import Customer, Event, Price, Subscription
from djstripe.settings import djstripe_settings

from core.errors import trace

logger = logging.getLogger(__name__)

EVENT_DAYS = 30
"""Stripe resends an event for no longer."""
_IMPERSONAL = ("id", "object", "created", "livemode")


def keep(customer: stripe.Customer, subscriptions: Iterable[stripe.Subscription]) -> None:
    """A copy for the operator. No plan depends on it, so one that fails is only logged."""
    try:
        with transaction.atomic():
            Customer.sync_from_stripe_data({name: customer[name] for name in _IMPERSONAL})
            for subscription in subscriptions:
                Subscription.sync_from_stripe_data(subscription)
    except Exception as error:
        logger.warning("The subscriptions of %s were not copied.\n%s", customer.id, trace(error))


def drop(customer: str) -> None:
    Event.objects.filter(data__customer=customer).delete()
    Customer.objects.filter(id=customer).delete()


def was_handled(event: str) -> bool:
    return bool(Event.objects.filter(id=event).exists())


def note_handled(event: str, kind: str, customer: str) -> None:
    """Without its object, which may be an invoice with a name and an address."""
    values = {"type": kind, "data": {"customer": customer}, "created": timezone.now()}
    Event.objects.get_or_create(id=event, defaults=values)


def drop_old_events() -> None:
    Event.objects.filter(created__lt=timezone.now() - timedelta(days=EVENT_DAYS)).delete()


def refresh_price(price: str, *, older_than: timedelta) -> None:
    fresh = Price.objects.filter(id=price, djstripe_updated__gt=timezone.now() - older_than)
    if not fresh.exists():
        Price.sync_from_stripe_data(stripe.Price.retrieve(price, expand=["product", "tiers"]))


def price_label(price: str) -> str:
    """As last read; empty if it has not been, or if it takes Checkout to explain."""
    row = Price.objects.filter(id=price).first()
    if row is None or row.unit_amount is None:
        return ""
    if row.currency in djstripe_settings.ZERO_DECIMAL_CURRENCIES:
        # dj-stripe divides every amount by 100.
        _, stroke, period = row.human_readable_price.partition("/")
        return f"{row.unit_amount:,} {row.currency.upper()}{stroke}{period}"
    return str(row.human_readable_price)
