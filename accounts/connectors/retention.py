"""Drops the tokens and clients that nothing can use."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from oauth2_provider.models import AccessToken, Application, Grant, RefreshToken, clear_expired

from accounts.connectors.models import Connection
from core import limits


def drop_spent_tokens() -> None:
    """A connection that has ended keeps its key, to be listed, and none of its tokens."""
    live = Connection.objects.filter(
        family=OuterRef("token_family"), key__revoked_at=None, key__expires_at__gt=timezone.now()
    )
    spent = RefreshToken.objects.filter(~Exists(live))
    AccessToken.objects.filter(refresh_token__in=spent).delete()
    spent.delete()
    clear_expired()


def drop_unused_clients() -> None:
    since = timezone.now() - timedelta(days=limits.UNUSED_CLIENT_DAYS)
    _unused().filter(updated__lt=since).delete()


def drop_surplus_clients() -> None:
    """The oldest go. Refusing the newest would let one stranger close registration for all."""
    surplus = _unused().order_by("-pk").values_list("pk", flat=True)[limits.UNUSED_CLIENTS :]
    _unused().filter(pk__in=list(surplus)).delete()


def _unused() -> QuerySet[Application]:
    return Application.objects.filter(
        ~Exists(Connection.objects.filter(client=OuterRef("pk"))),
        ~Exists(Grant.objects.filter(application=OuterRef("pk"))),
    )
