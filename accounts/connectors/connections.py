"""A connection's life, as changes to its key."""

from datetime import datetime, timedelta
from uuid import UUID

from django.utils import timezone

from accounts import tokens
from accounts.connectors import redirects
from accounts.connectors.models import Connection, Consent
from accounts.models import ApiKey
from accounts.services.keys import end_key
from core import limits
from core.audit import audit


def open_connection(*, consent: Consent, family: UUID) -> Connection:
    code = consent.code
    key = ApiKey.objects.create(
        user_id=code.user_id,
        space_id=consent.space_id,
        name=code.application.name,
        prefix="",
        digest=tokens.digest(tokens.new_token()),  # Of a secret that nobody is given.
        capabilities=code.scope.split(),
        collection=consent.collection,
        expires_at=_lapses_at(),
    )
    audit("connection.created", user_id=key.user_id, subject=key.name)
    return Connection.objects.create(
        key=key,
        client=code.application,
        family=family,
        returned_to=redirects.place(code.redirect_uri),
    )


def lock_connection(*, family: UUID, client_pk: int) -> Connection | None:
    """Held to the end of the transaction, so that a refresh token is traded once."""
    found = Connection.objects.filter(family=family, client=client_pk).select_related("key__user")
    return found.select_for_update(of=["self"]).first()


def prolong_connection(connection: Connection) -> None:
    ApiKey.objects.filter(pk=connection.key_id).update(expires_at=_lapses_at())


def end_connection(connection: Connection, *, actor: str) -> None:
    end_key(connection.key, actor=actor)


def _lapses_at() -> datetime:
    return timezone.now() + timedelta(days=limits.CONNECTION_IDLE_DAYS)
