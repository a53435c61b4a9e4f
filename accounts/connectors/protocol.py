"""The toolkit's authorisation server, bound to connections."""

from collections.abc import Mapping
from datetime import timedelta
from functools import cache
from typing import Any
from urllib.parse import urlencode

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from oauth2_provider.models import Application, RefreshToken
from oauth2_provider.oauth2_validators import OAuth2Validator
from oauthlib.common import Request
from oauthlib.oauth2 import OAuth2Error, WebApplicationServer

from accounts import tokens
from accounts.connectors import connections
from accounts.connectors.discovery import DEFAULT_SCOPES, SCOPES, own_resource
from accounts.connectors.models import Connection, Consent
from core import limits

RACE = timedelta(seconds=10)
"""A refresh token that comes twice within this is a client's two processes, not a thief."""

# oauthlib makes an attribute of each parameter, so it is given only these. `scope` is left out:
# a token has its connection's capabilities, as the reply says.
_CLIENT = ("client_id", "client_secret")
_TOKEN_PARAMETERS = (
    *_CLIENT,
    *("grant_type", "code", "code_verifier", "redirect_uri", "refresh_token", "resource"),
)
_REVOCATION_PARAMETERS = (*_CLIENT, "token")

Answer = tuple[dict[str, str], str, int]
"""Headers, body and status."""


class Refusal(OAuth2Error):
    def __init__(self, error: str, description: str, status: int = 400) -> None:
        self.error = error
        super().__init__(description=description, status_code=status)


class Validator(OAuth2Validator):
    def _load_application(self, client_id: str | None, request: Request) -> Application | None:
        return None if "\0" in (client_id or "") else super()._load_application(client_id, request)

    def _check_secret(self, provided_secret: str, stored_secret: str) -> bool:
        """A public client has none, and is held to PKCE alone."""
        return not stored_secret or constant_time_compare(
            tokens.digest(provided_secret), stored_secret
        )

    def get_default_scopes(self, client_id: str, request: Request) -> list[str]:
        return DEFAULT_SCOPES

    def validate_scopes(self, client_id: str, scopes: list[str], *_: Any) -> bool:
        return set(scopes) <= set(SCOPES)

    def save_authorization_code(
        self, client_id: str, code: dict[str, str], request: Request
    ) -> None:
        stored = self._create_authorization_code(request, {"code": tokens.digest(code["code"])})
        Consent.objects.create(code=stored, space_id=request.space, collection=request.collection)

    def validate_code(
        self, client_id: str, code: str, client: Application, request: Request
    ) -> bool:
        request.consent = (
            Consent.objects.filter(code__code=code, code__user__is_active=True)
            .select_related("code__application")
            .select_for_update(of=["self"])
            .first()
        )
        if not (request.consent and super().validate_code(client_id, code, client, request)):
            raise Refusal("invalid_grant", "The code is unknown, used or expired.")
        return True

    def validate_refresh_token(
        self, refresh_token: str, client: Application, request: Request
    ) -> bool:
        sent = RefreshToken.objects.filter(token_checksum=tokens.digest(refresh_token))
        connection = _connection_of(sent.first(), client)
        if not connection or connection.key.status != "active":
            raise Refusal("invalid_grant", "The connection has ended, or never was. Connect again.")
        # Read again, now that the connection is locked.
        if traded_at := sent.values_list("revoked", flat=True).first():
            if traded_at > timezone.now() - RACE:
                raise Refusal("invalid_grant", "This refresh token was just replaced.")
            connections.end_connection(connection, actor="Fernery, as a used token came again")
            raise Refusal("invalid_grant", "This refresh token was used before. Connect again.")
        if not connection.key.user.is_active:
            raise Refusal("invalid_grant", "The account is deactivated.")
        _limit_refreshes(connection)
        request.connection = connection
        return super().validate_refresh_token(refresh_token, client, request)

    def _create_refresh_token(self, request: Request, *args: Any) -> RefreshToken:
        token = super()._create_refresh_token(request, *args)
        if request.grant_type == "authorization_code":
            connections.open_connection(consent=request.consent, family=token.token_family)
        else:
            connections.prolong_connection(request.connection)
        return token

    def revoke_token(self, token: str, token_type_hint: str | None, request: Request) -> None:
        """Either of its tokens ends the whole connection."""
        digest = tokens.digest(token)
        if tokens.is_access_token(token):
            matching = Q(access_token__token_checksum=digest)
        else:
            matching = Q(token_checksum=digest)
        found = RefreshToken.objects.filter(matching).first()
        if connection := _connection_of(found, request.client):
            connections.end_connection(connection, actor="The app")


def _connection_of(token: RefreshToken | None, client: Application) -> Connection | None:
    if token is None:
        return None
    return connections.lock_connection(family=token.token_family, client_pk=client.pk)


def _limit_refreshes(connection: Connection) -> None:
    """Each leaves a row, by which its token is known if it comes again."""
    hour_ago = timezone.now() - timedelta(hours=1)
    lately = RefreshToken.objects.filter(token_family=connection.family, revoked__gt=hour_ago)
    if lately.count() >= (most := limits.REFRESHES_AN_HOUR):
        raise Refusal("too_many_requests", f"A connection may refresh {most} times an hour.", 429)


def _digest_code(request: Request) -> None:
    """The toolkit digests tokens but not codes, so it is only ever shown a code's digest."""
    request.code = request.code and tokens.digest(request.code)


@cache
def oauth_server() -> WebApplicationServer:
    def access_token(request: Request) -> str:
        renewing = request.grant_type == "refresh_token"
        kin = request.refresh_token if renewing else None
        request.issued = tokens.new_connection_token(tokens.ACCESS_PREFIX, kin=kin)
        return request.issued

    def refresh_token(request: Request) -> str:
        return tokens.new_connection_token(tokens.REFRESH_PREFIX, kin=request.issued)

    server = WebApplicationServer(
        Validator(),
        token_generator=access_token,
        refresh_token_generator=refresh_token,
        token_expires_in=limits.ACCESS_TOKEN_SECONDS,
    )
    server.auth_grant.custom_validators.pre_token.append(_digest_code)
    return server


def issue_tokens(*, server: str, form: Mapping[str, str], authorization: str) -> Answer:
    given = _only(_TOKEN_PARAMETERS, form)
    if given.get("grant_type") not in ("authorization_code", "refresh_token"):
        raise Refusal("unsupported_grant_type", "Use authorization_code or refresh_token.")
    if "resource" in given:
        given["resource"] = checked_resource(server, given["resource"])
    # oauthlib returns the refusals of its checks, so the end of a robbed connection commits.
    with transaction.atomic():
        return oauth_server().create_token_response(server, **_post(given, authorization))


@transaction.atomic
def revoke_tokens(*, server: str, form: Mapping[str, str], authorization: str) -> Answer:
    given = _only(_REVOCATION_PARAMETERS, form)
    return oauth_server().create_revocation_response(server, **_post(given, authorization))


def checked_resource(server: str, given: str) -> str:
    if resource := own_resource(server, given):
        return resource
    raise Refusal("invalid_target", f"The resource must be {server}/mcp.")


def _only(names: tuple[str, ...], form: Mapping[str, str]) -> dict[str, str]:
    return {name: form[name] for name in names if form.get(name)}


def _post(given: dict[str, str], authorization: str) -> dict[str, Any]:
    if not authorization.isascii():
        raise Refusal("invalid_request", "The Authorization header is malformed.")
    headers = {"HTTP_AUTHORIZATION": authorization}
    return {"http_method": "POST", "body": urlencode(given), "headers": headers}
