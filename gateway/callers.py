"""Builds the caller. Nothing is cached, so a revocation holds from the next request."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from importlib import import_module

import psycopg
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Q
from django.db.models.functions import Now
from django.http import HttpRequest, parse_cookie

from accounts import tokens
from accounts.models import ApiKey, User
from agents_app.callers import paused
from agents_app.wire.recording import record
from core import hooks
from core.caller import Caller, SpaceRef
from core.errors import Unauthenticated
from gateway import rate_limit

_LAST_USE_STEP = timedelta(minutes=1)

# Every call waits for this query, and building it with the ORM takes longer than running it.
_FIND = f"""
    SELECT k.id, k.user_id, s.id, s.uid, k.capabilities, k.collection,
           CASE WHEN k.revoked_at IS NOT NULL THEN 'was revoked'
                WHEN k.expires_at <= statement_timestamp() THEN 'has expired'
                WHEN NOT u.is_active THEN 'belongs to a deactivated account' {{more}} END,
           k.last_used_at > statement_timestamp() - interval '{_LAST_USE_STEP.seconds} seconds',
           a.id, a.capabilities, CASE WHEN a.paused_at IS NOT NULL THEN a.name END,
           NOT EXISTS (SELECT FROM orgs_membership m WHERE m.user_id = k.user_id)
    FROM accounts_apikey k
    JOIN accounts_user u ON u.id = k.user_id
    JOIN memory_space s ON s.id = k.space_id
    LEFT JOIN agents_app_agent a ON a.space_id = k.space_id
    {{where}}
"""
_FIND_KEY = _FIND.format(more="", where="WHERE k.digest = $1")
_FIND_TOKEN = _FIND.format(
    more="""
        WHEN t.expires <= statement_timestamp() THEN 'has expired'
        WHEN t.resource ->> 0 LIKE '%/mcp' AND $2 <> 'mcp' THEN 'is only for /mcp'
    """,
    where="""
        JOIN connectors_connection c ON c.key_id = k.id
        JOIN oauth2_provider_refreshtoken r ON r.token_family = c.family
        JOIN oauth2_provider_accesstoken t ON t.id = r.access_token_id
        WHERE t.token_checksum = $1
    """,
)


@dataclass(frozen=True, slots=True)
class Admitted:
    """A request that showed a valid key or access token, within its rate limit."""

    caller: Caller
    secret: str = field(repr=False)
    idempotency_key: str | None = None


def admit(headers: Mapping[str, str], door: str = "rest") -> Admitted:
    """The way in for REST and MCP alike. `headers` is read by lower-case names."""
    secret = required_key(headers)
    caller, paused_name = _look_up(secret, door)
    # Counted first, so that a paused agent's retries cannot flood the wire.
    rate_limit.count_request(caller)
    return Admitted(_let_in(caller, paused_name), secret, headers.get("idempotency-key"))


def required_key(headers: Mapping[str, str]) -> str:
    if secret := presented_key(headers):
        return secret
    raise Unauthenticated("Send an API key, as 'Authorization: Bearer fr_…' or 'X-API-Key'.")


def presented_key(headers: Mapping[str, str]) -> str:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    # "Token" is what mem0's client says.
    is_key = scheme.lower() in ("bearer", "token")
    return (secret if is_key else headers.get("x-api-key", "")).strip()


def key_caller(secret: str, door: str = "rest") -> Caller:
    return _let_in(*_look_up(secret, door))


def _let_in(caller: Caller, paused_name: str | None) -> Caller:
    if paused_name is not None:
        refusal = paused(paused_name)
        record(caller, action="call_while_paused", error=refusal)
        raise refusal
    return hooks.widened(caller)


def _look_up(secret: str, door: str) -> tuple[Caller, str | None]:
    """The caller, and the name of its agent if that is paused."""
    is_token, digest = tokens.is_access_token(secret), tokens.digest(secret)
    query, values = (_FIND_TOKEN, [digest, door]) if is_token else (_FIND_KEY, [digest])
    database = connections[DEFAULT_DB_ALIAS]
    database.ensure_connection()
    with database.wrap_database_errors, psycopg.RawCursor(database.connection) as cursor:
        row = cursor.execute(query, values, prepare=True).fetchone()
    if row is None and is_token:
        raise Unauthenticated("This access token is not known here, or was replaced. Refresh it.")
    if row is None:
        raise Unauthenticated("This API key is not known here. Check that it was copied whole.")
    key_id, user_id, space_pk, space_uid, capabilities, collection, problem, used_lately = row[:8]
    agent_id, agent_may, paused_name, is_unaffiliated = row[8:]
    if problem:
        raise Unauthenticated(
            f"This {'access token' if is_token else 'API key'} {problem}. Use another."
        )
    if not used_lately:
        stale = Q(last_used_at=None) | Q(last_used_at__lte=Now() - _LAST_USE_STEP)
        ApiKey.objects.filter(stale, pk=key_id).update(last_used_at=Now())
    if agent_id is not None:
        capabilities = set(capabilities) & set(agent_may)
    caller = Caller(
        space=SpaceRef(space_pk, space_uid),
        capabilities=frozenset(capabilities),
        collection=collection,
        user_id=user_id,
        key_id=key_id,
        agent_id=agent_id,
        door=door,
        is_unaffiliated=is_unaffiliated,
    )
    return caller, paused_name


def has_session(cookies: str) -> bool:
    """Whether a browser has signed in: enough to let it send a large body, and no more."""
    session = import_module(settings.SESSION_ENGINE).SessionStore
    return SESSION_KEY in session(parse_cookie(cookies).get(settings.SESSION_COOKIE_NAME))


def user_caller(user: User) -> Caller:
    return hooks.widened(Caller(space=user.space.ref, user_id=user.pk))


def page_caller(request: HttpRequest) -> Caller:
    if not (request.user.is_authenticated and request.user.is_active):
        raise Unauthenticated("Sign in first.")
    return user_caller(request.user)
