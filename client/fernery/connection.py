"""Where the server is, and the key to show it."""

import os
from dataclasses import dataclass, field
from typing import Any, Self

import httpx2

from fernery import profiles
from fernery.errors import NotConfigured

DEFAULT_URL = "http://127.0.0.1:8700"
CONNECT_SECONDS = 10
REPLY_SECONDS = 660
"""A little over the longest wait that a tool can be asked for."""
RETRIES = 2

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True, slots=True)
class Connection:
    url: str
    api_key: str = field(repr=False)

    @classmethod
    def find(
        cls, url: str | None = None, api_key: str | None = None, profile: str | None = None
    ) -> Self:
        url, api_key = chosen(url, api_key, profile)
        url, api_key = (url or DEFAULT_URL).strip().rstrip("/"), (api_key or "").strip()
        if not _is_http(url):
            problem = f"The server's address (FERNERY_URL) must look like {DEFAULT_URL}."
        elif not api_key:
            problem = "No API key. Set FERNERY_API_KEY, or save one with `fernery profile add`."
        elif not (api_key.isascii() and api_key.isprintable()):
            problem = "The API key (FERNERY_API_KEY) has characters that no key has. Copy it again."
        else:
            return cls(url, api_key)
        raise NotConfigured(problem)

    def http_options(self, timeout: float = REPLY_SECONDS) -> dict[str, Any]:
        """Arguments for either of httpx2's clients."""
        return {
            "base_url": self.url,
            "headers": {
                "Authorization": f"Bearer {self.api_key}",
                "Content-Type": "application/json",
            },
            "timeout": httpx2.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
            "trust_env": self.may_use_proxy,
        }

    @property
    def may_use_proxy(self) -> bool:
        """A proxy cannot reach our loopback, and should not be shown the key in the attempt."""
        return httpx2.URL(self.url).host not in _LOOPBACK


def chosen(
    url: str | None, api_key: str | None, profile: str | None
) -> tuple[str | None, str | None]:
    """Arguments come first, then a named profile, the environment, and the default profile.

    A profile's key is never sent to any address but its own.
    """
    named = profile or os.environ.get("FERNERY_PROFILE")
    if not named:
        url = url or os.environ.get("FERNERY_URL")
        api_key = api_key or os.environ.get("FERNERY_API_KEY")
    if (url and api_key) or (api_key and not named) or not (saved := profiles.find(named)):
        return url, api_key
    if url and url.rstrip("/") != saved.url:
        return url, api_key
    return saved.url, api_key or saved.api_key


def _is_http(url: str) -> bool:
    try:
        parsed = httpx2.URL(url)
    except (httpx2.InvalidURL, UnicodeError):
        return False
    return parsed.scheme in ("http", "https") and bool(parsed.host) and (parsed.port or 0) < 2**16
