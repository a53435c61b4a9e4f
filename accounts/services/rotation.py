"""Replacing a key's secret without a moment in which neither works."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from pydantic import Field

from accounts import tokens
from accounts.models import ApiKey, User
from accounts.services.keys import get_key, issue_key, operator_caller
from core import limits
from core.arguments import Arguments, parse_arguments, storable
from core.audit import audit
from core.caller import Caller
from core.errors import Conflict, NotFound

USUAL_OVERLAP_HOURS = 24


class Rotation(Arguments):
    overlap_hours: float = Field(
        USUAL_OVERLAP_HOURS,
        ge=0,
        le=limits.OVERLAP_HOURS,
        description="How long the old one goes on working.",
    )


@transaction.atomic
def rotate_key(
    *, caller: Caller, uid: str, overlap_hours: float = USUAL_OVERLAP_HOURS
) -> tuple[ApiKey, str]:
    """A twin of the key, expiry included, and its secret. The old one ends after the overlap."""
    overlap = parse_arguments(Rotation, {"overlap_hours": overlap_hours}).overlap_hours
    old = ApiKey.objects.select_for_update(no_key=True).get(pk=get_key(caller=caller, uid=uid).pk)
    check_rotatable(old)
    kept = ("user_id", "space_id", "name", "capabilities", "collection", "expires_at")
    key, secret = issue_key(**{name: getattr(old, name) for name in kept})
    old.rotated_at = timezone.now()
    end = old.rotated_at + timedelta(hours=overlap)
    old.expires_at = min(end, old.expires_at or end)
    old.save(update_fields=["rotated_at", "expires_at"])
    audit("key.rotated", user_id=key.user_id, subject=f"{old} to {key.prefix}…", caller=caller)
    return key, secret


def check_rotatable(key: ApiKey) -> None:
    if key.is_connection:
        raise Conflict("A connection renews its own tokens. To end it, revoke it.")
    if key.rotated_at:
        raise Conflict("This key was already rotated. Rotate the one that replaced it.")
    if key.status != "active":
        raise Conflict(f"This key is {key.status}. Make a new one.")


def rotate_operator_key(*, email: str, key: str, overlap_hours: float) -> str:
    """For whoever runs the server, who names the key by its id, its prefix or its secret."""
    given = storable(key).strip().rstrip("…")
    named = Q(uid=given) | Q(prefix=given) | Q(digest=tokens.digest(given))
    keys = ApiKey.objects.filter(named, user__email=User.objects.normalize_email(email))
    found = list(keys.exclude(prefix="")[:2])
    if len(found) != 1:
        raise NotFound(f"That names no one key of {email}. Give its id, its prefix or the key.")
    caller = operator_caller(email)
    return rotate_key(caller=caller, uid=found[0].uid, overlap_hours=overlap_hours)[1]
