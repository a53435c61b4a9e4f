"""Anyone can edit a bundle, so an origin is believed only with this server's seal."""

from django.utils.crypto import constant_time_compare, salted_hmac

from core import limits

_UNVERIFIED = " (unverified)"


def seal(origin: str | None, text: str) -> str | None:
    return origin and salted_hmac(__name__, f"{origin}\0{text}", algorithm="sha256").hexdigest()


def believed(origin: str | None, text: str, given_seal: str | None) -> str | None:
    """From another server, or edited, the text is still someone else's and is labelled so."""
    if not origin or constant_time_compare(seal(origin, text) or "", given_seal or ""):
        return origin or None
    name = origin.removesuffix(_UNVERIFIED)
    return name[: limits.NAME_CHARS - len(_UNVERIFIED)] + _UNVERIFIED
