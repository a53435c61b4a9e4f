"""Tells the operator once when errors pass a threshold, and once when they have stopped.

It runs in the web processes and needs only Redis, so it speaks when Postgres or the workers fail.
"""

import logging
import time
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from core.errors import Unavailable
from operations import problems, rates, store

logger = logging.getLogger(__name__)

CHECK_SECONDS = 30
CALM_SECONDS = 600
"""The rate must stay low this long before it is called recovered, so that it cannot flap."""
PATIENCE_SECONDS = 10
_CAUSE_CHARS = 300


def is_too_high(rate: rates.Rate) -> bool:
    return rate.failed >= settings.ALERT_ERRORS and rate.share * 100 >= settings.ALERT_PERCENT


def is_firing() -> bool:
    return bool(store.client().exists(store.key("alert")))


def check() -> None:
    """Of all the processes that call this within `CHECK_SECONDS`, one looks."""
    redis, state = store.client(), store.key("alert")
    if not redis.set(store.key("alert-check"), 1, nx=True, ex=CHECK_SECONDS):
        return
    rate, last_high = rates.recent(), redis.get(state)
    if not settings.ALERT_URL:
        return
    # The state changes only after a delivery, so one that fails is tried at the next check.
    try:
        if is_too_high(rate):
            if last_high is None:
                send("Fernery is failing", _account_of(rate), urgent=True)
            redis.set(state, time.time())
        elif last_high is not None and time.time() - float(last_high) >= CALM_SECONDS:
            calm = f"Errors have been below the threshold for {CALM_SECONDS // 60} minutes."
            send("Fernery has recovered", calm)
            redis.delete(state)
    except Unavailable as error:
        logger.warning("%s", error.message)


def send(title: str, text: str, *, urgent: bool = False) -> None:
    """The address is the operator's own, so it may be on a private network."""
    import httpx2

    url, body = _request(title, f"{text}\n{settings.PUBLIC_URL}/admin/status/", urgent)
    headers = {"Authorization": f"Bearer {settings.ALERT_KEY}"} if settings.ALERT_KEY else {}
    try:
        reply = httpx2.post(url, json=body, headers=headers, timeout=PATIENCE_SECONDS)
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        problem = f"could not be reached ({type(error).__name__})"
    else:
        if reply.is_success:
            return
        problem = f"answered {reply.status_code}"
    raise Unavailable(f"The alert was not delivered: {urlsplit(url).hostname} {problem}.")


def _request(title: str, text: str, urgent: bool) -> tuple[str, dict[str, Any]]:
    url = settings.ALERT_URL
    if settings.ALERT_FORMAT == "slack":
        escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return url, {"text": f"*{title}*\n{escaped}"}
    if settings.ALERT_FORMAT == "discord":
        return url, {"content": f"**{title}**\n{text}", "allowed_mentions": {"parse": []}}
    # ntfy takes JSON at its root, with the topic inside.
    parts = urlsplit(url)
    root, _, topic = parts.path.rpartition("/")
    body = {"topic": topic, "title": title, "message": text, "priority": 4 if urgent else 3}
    return parts._replace(path=f"{root}/").geturl(), body


def _account_of(rate: rates.Rate) -> str:
    lines = [
        f"{rate.failed:,} of {rate.total:,} requests and tasks ({rate.share:.0%}) failed "
        f"in the last {rates.WINDOW_MINUTES} minutes."
    ]
    for latest in problems.recent()[:1]:
        lines.append(f"Latest: {(latest.cause or latest.message)[:_CAUSE_CHARS]}")
    return "\n".join(lines)
