"""Calling Stripe, and saying so plainly when that fails."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import stripe
from django.conf import settings

from core.errors import Unavailable

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 10
RETRIES = 1


class StripeDown(Unavailable):
    """No call is likely to work just now."""


class StripeRefused(Unavailable):
    """One call was refused, which is for the operator to put right."""


def configure() -> None:
    """The library's globals, because dj-stripe calls through them."""
    stripe.enable_telemetry = False
    stripe.api_key = settings.STRIPE_SECRET_KEY
    stripe.api_base = getattr(settings, "STRIPE_API_HOST", stripe.DEFAULT_API_BASE)
    stripe.max_network_retries = RETRIES
    stripe.default_http_client = stripe.RequestsClient(timeout=PATIENCE_SECONDS)


@contextmanager
def calling() -> Iterator[None]:
    try:
        yield
    except (stripe.APIConnectionError, stripe.APIError, stripe.RateLimitError) as error:
        logger.warning("Stripe is not answering: %s", cause_of(error))
        raise StripeDown(
            "Stripe, which handles payments here, is not answering. Try again in a few minutes."
        ) from error
    except stripe.StripeError as error:
        logger.error("Stripe refused a request: %s", cause_of(error))
        raise StripeRefused(
            "Stripe, which handles payments here, refused this server's request. Tell whoever "
            "runs the server: its log says why."
        ) from error


def cause_of(error: BaseException | None) -> str:
    """For the operator. What Stripe says of a key quotes a part of it, and is left out."""
    name = type(error).__name__
    if isinstance(error, stripe.AuthenticationError):
        return f"{name}: check FERNERY_STRIPE_SECRET_KEY."
    if isinstance(error, stripe.PermissionError):
        return f"{name}: FERNERY_STRIPE_SECRET_KEY lacks a permission."
    if isinstance(error, stripe.InvalidRequestError):
        return f"{name}: {error.user_message}"
    return name
