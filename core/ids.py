"""Public ids: random, short enough for a model to copy, and unique across types."""

import base64
import secrets

ID_LENGTH = 16


def new_id() -> str:
    return base64.b32encode(secrets.token_bytes(10)).decode().lower()


def bare_id(value: str) -> str:
    """Drop an optional `type:` prefix."""
    return value.rpartition(":")[2].strip()
