"""Counts language-model tokens against the user who answers for a space."""

from datetime import date

from django.db import transaction

from accounts.models import TokenUsage
from core import hooks
from memory import sql

# Each step of a chat is charged twice, and the ORM would take far longer than these do.
_OWNER = "SELECT id FROM accounts_user WHERE space_id = %(space)s"
_LOCK = "SELECT true FROM accounts_user WHERE id = %(user)s FOR NO KEY UPDATE"
_CHARGE = """
INSERT INTO accounts_tokenusage AS used (user_id, day, purpose, tokens)
SELECT %(user)s::int8, %(day)s::date, %(purpose)s, %(tokens)s::int8
WHERE %(limit)s::int8 IS NULL OR %(limit)s::int8 > (
    SELECT coalesce(sum(tokens), 0) FROM accounts_tokenusage
    WHERE user_id = %(user)s::int8 AND day = %(day)s::date AND tokens > 0
)
ON CONFLICT (user_id, day, purpose) DO UPDATE SET tokens = used.tokens + excluded.tokens
RETURNING true
"""


@transaction.atomic
def charge_tokens(space_id: int, purpose: str, day: date, tokens: int, limit: int | None) -> bool:
    row = {"user": account_of(space_id), "day": day, "purpose": purpose, "tokens": tokens}
    # The user's row orders the charges of every purpose.
    return bool(sql.fetch(_LOCK, row) and sql.fetch(_CHARGE, row | {"limit": limit}))


def tokens_used(space_id: int, day: date) -> dict[str, int]:
    return _used_by(account_of(space_id), day)


def account_of(space_id: int) -> int:
    """The user's primary key, or 0 if the space has none."""
    if own := sql.fetch(_OWNER, {"space": space_id}):
        return int(own[0][0])
    return next(filter(None, (ask(space_id) for ask in hooks.space_account)), 0)


def _used_by(user_id: int, day: date) -> dict[str, int]:
    rows = TokenUsage.objects.filter(user=user_id, day=day, tokens__gt=0)
    return dict(rows.order_by("purpose").values_list("purpose", "tokens"))
