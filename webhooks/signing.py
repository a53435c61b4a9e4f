"""Secrets and signatures, as the Standard Webhooks specification has them."""

import hmac
from base64 import b64encode

from django.utils import timezone
from django.utils.crypto import salted_hmac

from webhooks.models import Webhook


def secret_of(webhook: Webhook) -> str:
    return f"whsec_{b64encode(_key(webhook.salt)).decode()}"


def signed_headers(webhook: Webhook, message_id: str, body: bytes) -> dict[str, str]:
    """During a rotation's overlap there are two signatures, and a receiver accepts either."""
    now = timezone.now()
    salts = [webhook.salt]
    if webhook.former_until and now < webhook.former_until:
        salts.append(webhook.former_salt)
    timestamp = str(int(now.timestamp()))
    signed = f"{message_id}.{timestamp}.".encode() + body
    digests = (b64encode(hmac.digest(_key(salt), signed, "sha256")).decode() for salt in salts)
    return {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(f"v1,{digest}" for digest in digests),
    }


def _key(salt: str) -> bytes:
    """Made from the server's secret key, so that a copy of the database signs nothing."""
    return salted_hmac("webhooks", salt, algorithm="sha256").digest()
