"""Where the server is, and the key to show it."""

from dataclasses import dataclass, field
from typing import Any, Self

import httpx2

from fernery.errors import NotConfigured
from fernery.profiles import DEFAULT_URL, LOOPBACK, chosen

CONNECT_SECONDS = 10
REPLY_SECONDS = 660
"""A little over the longest wait that a tool can be asked for."""
RETRIES = 2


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
        return httpx2.URL(self.url).host not in LOOPBACK


def _is_http(url: str) -> bool:
    try:
        parsed = httpx2.URL(url)
    except (httpx2.InvalidURL, UnicodeError):
        return False
    return parsed.scheme in ("http", "https") and bool(parsed.host) and (parsed.port or 0) < 2**16
