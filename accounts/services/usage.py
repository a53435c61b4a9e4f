"""Counts language-model tokens against the user who owns a space."""

from datetime import date

from django.db import transaction
from django.db.models import F

from accounts.models import TokenUsage, User


@transaction.atomic
def charge_tokens(space_id: int, purpose: str, day: date, tokens: int, limit: int | None) -> bool:
    # The user's row orders the charges of every purpose.
    user = User.objects.select_for_update(no_key=True).filter(space_id=space_id).first()
    if not user or (limit is not None and sum(tokens_used(space_id, day).values()) >= limit):
        return False
    row = {"user": user, "day": day, "purpose": purpose}
    if not TokenUsage.objects.filter(**row).update(tokens=F("tokens") + tokens):
        TokenUsage.objects.create(**row, tokens=tokens)
    return True


def tokens_used(space_id: int, day: date) -> dict[str, int]:
    rows = TokenUsage.objects.filter(user__space_id=space_id, day=day, tokens__gt=0)
    return dict(rows.order_by("purpose").values_list("purpose", "tokens"))
