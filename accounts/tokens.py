"""Secrets that are shown once and stored as a digest."""

import hashlib
import secrets
import string

_ALPHABET = string.ascii_letters + string.digits
_LENGTH = 40


def new_token() -> str:
    return "".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH))


def digest(token: str) -> str:
    """A fast hash is enough: unlike a password, 238 random bits cannot be guessed."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
