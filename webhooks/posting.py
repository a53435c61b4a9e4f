"""One attempt to deliver. It uses no database, so several run at once on threads."""

import json
import logging
import time
from datetime import datetime
from typing import Any, NamedTuple

from django.utils import timezone

from core import limits
from core.arguments import storable
from core.errors import FerneryError, trace
from core.fetching.fetcher import Fetcher
from memory.reading.rows import iso
from webhooks.models import Delivery
from webhooks.signing import signed_headers

logger = logging.getLogger(__name__)

_ERROR_CHARS = 300
_OVERLOADED = (429, 502, 503, 504)


class Attempt(NamedTuple):
    at: datetime
    ms: int
    status: int | None
    error: str = ""
    retry_after: int = 0

    @property
    def succeeded(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    @property
    def unheard(self) -> bool:
        """The fault lies with the receiver as a whole, and not with this event."""
        return self.status is None or self.status in _OVERLOADED

    def logged(self) -> dict[str, Any]:
        return {"at": iso(self.at), "ms": self.ms, "status": self.status, "error": self.error}


def payload_of(delivery: Delivery) -> dict[str, Any]:
    return {"type": delivery.type, "timestamp": iso(delivery.created_at), "data": delivery.data}


def post(delivery: Delivery) -> Attempt:
    """The answer's body is never read, and a redirect is not followed."""
    body = json.dumps(payload_of(delivery), separators=(",", ":")).encode()
    headers = signed_headers(delivery.webhook, delivery.uid, body)
    headers["Content-Type"] = "application/json"
    at, started = timezone.now(), time.monotonic()
    status, error, wait = None, "", ""
    try:
        with Fetcher(seconds=limits.WEBHOOK_SECONDS) as fetcher:
            answer = fetcher.send(
                delivery.webhook.url, method="POST", headers=headers, content=body, follow=False
            )
            status, wait = answer.status_code, answer.headers.get("Retry-After", "")
            answer.close()
    except FerneryError as refusal:
        error = storable(refusal.message[:_ERROR_CHARS])
    except Exception as fault:
        logger.error("Delivery %s could not be sent.\n%s", delivery, trace(fault))
        error = f"The server could not send it ({type(fault).__name__})."
    if status and 300 <= status < 400:
        error = "Redirects are not followed. Give the address where they end."
    ms = round((time.monotonic() - started) * 1000)
    return Attempt(at, ms, status, error, int(wait[:9]) if wait.isdecimal() else 0)
