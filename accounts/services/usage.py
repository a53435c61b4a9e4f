"""Counts language-model tokens against the user who answers for a space."""

from datetime import date

from django.db import transaction
from django.db.models import F

from accounts.models import TokenUsage, User
from core import hooks


@transaction.atomic
def charge_tokens(space_id: int, purpose: str, day: date, tokens: int, limit: int | None) -> bool:
    # The user's row orders the charges of every purpose.
    user = User.objects.select_for_update(no_key=True).filter(pk=_account(space_id)).first()
    if not user or (limit is not None and sum(_used_by(user.pk, day).values()) >= limit):
        return False
    row = {"user": user, "day": day, "purpose": purpose}
    if not TokenUsage.objects.filter(**row).update(tokens=F("tokens") + tokens):
        TokenUsage.objects.create(**row, tokens=tokens)
    return True


def tokens_used(space_id: int, day: date) -> dict[str, int]:
    return _used_by(_account(space_id), day)


def _account(space_id: int) -> int:
    """The user's primary key, or 0 if the space has none."""
    own = User.objects.filter(space_id=space_id).values_list("pk", flat=True).first()
    return own or next(filter(None, (ask(space_id) for ask in hooks.space_account)), 0)


def _used_by(user_id: int, day: date) -> dict[str, int]:
    rows = TokenUsage.objects.filter(user=user_id, day=day, tokens__gt=0)
    return dict(rows.order_by("purpose").values_list("purpose", "tokens"))
