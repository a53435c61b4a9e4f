"""The addresses that a client may have its code sent to."""

import re
from urllib.parse import urlsplit

from oauthlib.uri_validate import is_absolute_uri

from core import limits

_LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})
_URI_CHARACTERS = re.compile(r"[\w\-.~:/?\[\]@!$&'()*+,;=%]+", re.ASCII)
# A browser acts on these itself. Any other scheme belongs to an installed app (RFC 8252).
_NOT_AN_APP = frozenset(
    {"javascript", "vbscript", "data", "blob", "file", "filesystem", "about", "view-source"}
    | {"ftp", "ws", "wss", "mailto", "intent"}
)


def check_redirect(uri: str) -> str:
    """Raises ValueError with the cause."""
    if len(uri) > limits.REDIRECT_CHARS:
        raise ValueError(f"may have at most {limits.REDIRECT_CHARS:,} characters")
    if not (_URI_CHARACTERS.fullmatch(uri) and is_absolute_uri(uri)):
        raise ValueError("must be an absolute address in ASCII, with no space or fragment")
    parts = urlsplit(uri)
    if "@" in parts.netloc:
        raise ValueError("may not hold a user name")
    if parts.scheme in _NOT_AN_APP:
        raise ValueError(f"may not use {parts.scheme}:")
    if parts.scheme in ("http", "https") and (not parts.hostname or "%" in parts.netloc):
        raise ValueError("must name a host")
    if parts.scheme == "http" and parts.hostname not in _LOOPBACK:
        raise ValueError("must use https, unless its host is localhost, 127.0.0.1 or [::1]")
    _ = parts.port  # Raises for one that is out of range.
    return uri


def is_local(uri: str) -> bool:
    """Whether it leads to a program on the person's own device."""
    parts = urlsplit(uri)
    return parts.scheme != "https" or parts.hostname in _LOOPBACK


def place(uri: str) -> str:
    """The part by which a person can judge where the code goes."""
    parts = urlsplit(uri)
    return parts.netloc.lower() if parts.scheme in ("http", "https") else f"{parts.scheme}:"
