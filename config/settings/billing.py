"""Stripe. Without its key there is no ceiling and no billing page, and it is never imported."""

import re

from config import environment

STRIPE_SECRET_KEY = environment.text("STRIPE_SECRET_KEY")
STRIPE_WEBHOOK_SECRETS = environment.words("STRIPE_WEBHOOK_SECRET")
STRIPE_PRICE = environment.text("STRIPE_PRICE")
STRIPE_SEAT_PRICE = environment.text("STRIPE_SEAT_PRICE", STRIPE_PRICE)
FREE_MEMORIES = environment.integer("FREE_MEMORIES", 500)
PAYMENT_GRACE_DAYS = environment.integer("PAYMENT_GRACE_DAYS", 7)

BILLING = bool(STRIPE_SECRET_KEY or STRIPE_WEBHOOK_SECRETS or STRIPE_SEAT_PRICE)
BILLING_APPS = ["djstripe"] if BILLING else []

if PAYMENT_GRACE_DAYS > 365:
    raise environment.BadSetting("PAYMENT_GRACE_DAYS", "must be at most 365")
if BILLING:
    if not re.fullmatch(r"[sr]k_(test|live)_[a-zA-Z0-9]{24,}", STRIPE_SECRET_KEY):
        raise environment.BadSetting(
            "STRIPE_SECRET_KEY", "must be Stripe's secret key (sk_… or rk_…), for billing"
        )
    if not all(each.startswith("whsec_") for each in STRIPE_WEBHOOK_SECRETS or [""]):
        raise environment.BadSetting(
            "STRIPE_WEBHOOK_SECRET", "must be the webhook's signing secret (whsec_…), for billing"
        )
    for _name, _price in (("STRIPE_PRICE", STRIPE_PRICE), ("STRIPE_SEAT_PRICE", STRIPE_SEAT_PRICE)):
        if not _price or _price.startswith("prod_"):
            raise environment.BadSetting(_name, "must be the id of a price (price_…), for billing")

STRIPE_LIVE_MODE = "_live_" in STRIPE_SECRET_KEY
DJSTRIPE_FOREIGN_KEY_TO_FIELD = "id"
if _stand_in := environment.http_url("STRIPE_URL"):
    STRIPE_API_HOST = _stand_in
