"""Secrets that are shown once and stored as a digest."""

import hashlib
import secrets
import string

_ALPHABET = string.ascii_letters + string.digits
_LENGTH = 40

# A key has no underscore after `fr_`, so none begins like these, and all are redacted alike.
ACCESS_PREFIX = "fr_at_"
REFRESH_PREFIX = "fr_rt_"


def new_token() -> str:
    return "".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH))


def digest(token: str) -> str:
    """A fast hash is enough: unlike a password, 238 random bits cannot be guessed."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def is_access_token(secret: str) -> bool:
    return secret.startswith(ACCESS_PREFIX)


def new_connection_token(prefix: str, *, kin: str | None) -> str:
    """It shares its first half with `kin`, another token of the same connection."""
    shared = kin[len(prefix) :][:_LENGTH] if kin else new_token()
    return prefix + shared + new_token()


def lasting_part(secret: str) -> str:
    """What a caller will still show after a refresh: a secret that the server does not keep."""
    return secret[:-_LENGTH] if is_access_token(secret) else secret
