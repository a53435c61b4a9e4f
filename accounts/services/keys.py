"""API keys. A key makes, sees and revokes only keys that are no wider than itself."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from pydantic import AfterValidator, Field

from accounts import tokens
from accounts.models import ApiKey
from accounts.services.users import find_or_create_user
from core.arguments import Arguments, Name, Time, parse_arguments, storable
from core.audit import audit
from core.caller import ALL_CAPABILITIES, CAPABILITIES, Caller
from core.errors import Forbidden, NotFound
from core.ids import bare_id

KEY_PREFIX = "fr_"
_VISIBLE_CHARS = len(KEY_PREFIX) + 6


def known_capabilities(given: list[str]) -> list[str]:
    """Each once, in the usual order."""
    if unknown := sorted(set(given) - ALL_CAPABILITIES):
        raise ValueError(f"{unknown[0][:40]!r} is not one of {', '.join(CAPABILITIES)}")
    return [each for each in CAPABILITIES if each in given]


def _in_the_future(given: datetime) -> datetime:
    if given <= timezone.now():
        raise ValueError("must lie in the future")
    return given


Future = Annotated[Time, AfterValidator(_in_the_future)]


class NewKey(Arguments):
    name: Name
    capabilities: Annotated[list[str], Field(min_length=1), AfterValidator(known_capabilities)]
    collection: Name | None = None
    expires_at: Future | None = None


@transaction.atomic
def create_key(
    *,
    caller: Caller,
    name: str,
    capabilities: Iterable[str],
    collection: str | None = None,
    expires_at: datetime | None = None,
) -> tuple[ApiKey, str]:
    """The key and its secret. Left out, the collection and the expiry are the caller's own."""
    caller.require("manage")
    if caller.user_id is None:
        raise Forbidden("Only an account can make keys.")
    wanted = parse_arguments(
        NewKey,
        {
            "name": name,
            "capabilities": list(capabilities),
            "collection": collection,
            "expires_at": expires_at,
        },
    )
    deadline = key_deadline(caller)
    _refuse_wider(wanted, caller, deadline)
    key, secret = issue_key(
        user_id=caller.user_id,
        space_id=caller.space.pk,
        name=wanted.name,
        capabilities=wanted.capabilities,
        collection=wanted.collection or caller.collection,
        expires_at=wanted.expires_at or deadline,
    )
    audit("key.created", user_id=key.user_id, subject=str(key), caller=caller)
    return key, secret


def issue_key(**columns: object) -> tuple[ApiKey, str]:
    secret = KEY_PREFIX + tokens.new_token()
    stored = {"prefix": secret[:_VISIBLE_CHARS], "digest": tokens.digest(secret)}
    return ApiKey.objects.create(**columns, **stored), secret


def create_operator_key(*, email: str, capabilities: frozenset[str] | None = None) -> str:
    """For whoever runs the server: a key to any account, which is made if it is missing."""
    granted = list(ALL_CAPABILITIES if capabilities is None else capabilities)
    # Checked first, so that a misspelt capability leaves no account behind.
    wanted = parse_arguments(NewKey, {"name": "Command line", "capabilities": granted})
    caller = operator_caller(email)
    return create_key(caller=caller, name=wanted.name, capabilities=wanted.capabilities)[1]


def operator_caller(email: str) -> Caller:
    user = find_or_create_user(email=email)
    if not user.is_active:
        raise Forbidden(f"{user.email} is deactivated. Activate the account in the admin first.")
    return Caller(space=user.space.ref, user_id=user.pk)


def list_keys(caller: Caller) -> QuerySet[ApiKey]:
    """Newest first, with expired and revoked ones, and those to the account's other spaces."""
    caller.require("manage")
    keys = ApiKey.objects.filter(
        Q(space=caller.space.pk) | Q(user=caller.user_id or 0),
        capabilities__contained_by=sorted(caller.capabilities),
    )
    if caller.collection is not None:
        keys = keys.filter(collection=caller.collection)
    if deadline := key_deadline(caller):
        keys = keys.filter(expires_at__lte=deadline)
    return keys.select_related("space").order_by("-pk")


def get_key(*, caller: Caller, uid: str) -> ApiKey:
    try:
        return list_keys(caller).get(uid=bare_id(storable(uid)))
    except ApiKey.DoesNotExist:
        raise NotFound("There is no such key. List the keys to find its id.") from None


def revoke_key(*, caller: Caller, uid: str) -> ApiKey:
    key = get_key(caller=caller, uid=uid)
    end_key(key, caller=caller, actor="" if caller.user_id else "An operator")
    key.refresh_from_db()
    return key


@transaction.atomic
def end_key(key: ApiKey, *, caller: Caller | None = None, actor: str = "") -> None:
    """Revokes a key or a connection for someone already known to have the right."""
    if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
        action = "connection.revoked" if key.is_connection else "key.revoked"
        audit(action, user_id=key.user_id, subject=str(key), actor=actor, caller=caller)


def key_deadline(caller: Caller) -> datetime | None:
    """When the caller's key expires. Nothing that it grants may last longer."""
    if caller.key_id is None:
        return None
    return ApiKey.objects.values_list("expires_at", flat=True).get(pk=caller.key_id)


def _refuse_wider(wanted: NewKey, caller: Caller, deadline: datetime | None) -> None:
    if lacking := [each for each in wanted.capabilities if each not in caller.capabilities]:
        raise Forbidden(f"This key cannot grant what it lacks: {', '.join(lacking)}.")
    if caller.collection is not None and wanted.collection not in (None, caller.collection):
        raise Forbidden(f"This key can make keys only for the collection {caller.collection!r}.")
    if deadline and wanted.expires_at and wanted.expires_at > deadline:
        raise Forbidden(f"This key cannot make one that outlives it, on {deadline.isoformat()}.")
