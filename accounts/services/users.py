"""Finding, making and erasing users."""

from typing import Any

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError

from accounts.models import User
from core.errors import InvalidArgument
from memory.writing.deleting import delete_space


def clean_email(email: str) -> str:
    address = User.objects.normalize_email(email)
    try:
        address.encode()
        return User._meta.get_field("email").clean(address, None)
    except (ValidationError, UnicodeError):
        raise InvalidArgument(
            f"{email[:80]!r} is not an e-mail address. Give one such as you@example.com."
        ) from None


def find_or_create_user(*, email: str) -> User:
    """A new user has no password, and signs in by link."""
    user, _ = User.objects.get_or_create(
        email=clean_email(email), defaults={"password": make_password(None)}
    )
    return user


def erase_space(*, instance: User, **_: Any) -> None:
    delete_space(instance.space)
