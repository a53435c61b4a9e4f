"""Limits on what makes the server store or fetch something for a client."""

import time

from django.core.cache import cache

from core.errors import RateLimited

_WINDOW_SECONDS = 60


def count(what: str, who: object, most: int) -> None:
    window, elapsed = divmod(int(time.time()), _WINDOW_SECONDS)
    name = f"connectors:{what.replace(' ', '-')}:{who}:{window}"
    cache.add(name, 0, 2 * _WINDOW_SECONDS)
    if cache.incr(name) > most:
        wait = _WINDOW_SECONDS - elapsed
        raise RateLimited(
            f"At most {most} {what} a minute are allowed. Try again in {wait} s.", retry_after=wait
        )
