"""What a client asks of a person, and their answer."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from django.db import transaction
from oauth2_provider.models import Application
from oauthlib.common import add_params_to_uri

from accounts.connectors import clients, protocol, redirects
from accounts.connectors.discovery import DEFAULT_SCOPES, MCP_PATH, SCOPES
from accounts.connectors.protocol import Refusal
from accounts.connectors.targets import Target
from accounts.models import User
from accounts.services.keys import NewKey
from core import limits
from core.arguments import parse_arguments, storable
from core.caller import Caller
from core.errors import InvalidArgument

_S256 = re.compile(r"[A-Za-z0-9_-]{43}")


@dataclass(frozen=True, slots=True)
class Asking:
    """A known client, and an address that is its own. Only now may anything be sent there."""

    server: str
    client: Application
    redirect_uri: str
    query: Mapping[str, str]

    @property
    def capabilities(self) -> list[str]:
        """Clients add scopes of their own, such as `offline_access`; those are passed over."""
        asked = self.query.get("scope", "").split()
        return [each for each in SCOPES if each in asked] or DEFAULT_SCOPES

    @property
    def resource(self) -> str:
        given = self.query.get("resource") or self.server + MCP_PATH
        return protocol.checked_resource(self.server, given)

    def check(self) -> None:
        """Raises a `Refusal` that the client may be told."""
        if self.query.get("response_type") != "code":
            raise Refusal("unsupported_response_type", "The response_type must be code.")
        challenge = self.query.get("code_challenge", "")
        if self.query.get("code_challenge_method") != "S256" or not _S256.fullmatch(challenge):
            raise Refusal("invalid_request", "A PKCE code_challenge is required, made by S256.")
        _ = self.resource

    def refused(self, refusal: Refusal) -> str:
        """The address that tells the client so."""
        return self._stamped(add_params_to_uri(self.redirect_uri, refusal.twotuples))

    def _stamped(self, uri: str) -> str:
        state = {"state": self.query["state"]} if self.query.get("state") else {}
        return f"{uri}&{urlencode(state | {'iss': self.server})}"

    @transaction.atomic
    def allow(
        self, *, user: User, target: Target, capabilities: list[str], collection: str | None
    ) -> str:
        """The address that gives the client its code."""
        given = {"name": self.client.name, "capabilities": capabilities, "collection": collection}
        wanted = parse_arguments(NewKey, given)
        granted = [each for each in wanted.capabilities if each in target.capabilities]
        if not granted:
            raise InvalidArgument("capabilities: that agent has none of these.")
        headers, _, _ = protocol.oauth_server().create_authorization_response(
            f"{self.server}/?response_type=code",
            scopes=granted,
            credentials={
                "client_id": self.client.client_id,
                "redirect_uri": self.redirect_uri,
                "code_challenge": self.query["code_challenge"],
                "code_challenge_method": "S256",
                "resource": [self.resource],
                "nonce": None,
                "user": user,
                "space": target.space.pk,
                "collection": wanted.collection,
            },
        )
        return self._stamped(headers["Location"])


def read_asking(*, caller: Caller, server: str, query: Mapping[str, str]) -> Asking:
    if not (client_id := storable(query.get("client_id", ""))):
        raise InvalidArgument("This link names no app. Start again from the app.")
    if len(query.get("state", "")) > limits.STATE_CHARS:
        raise InvalidArgument(f"state: may have at most {limits.STATE_CHARS:,} characters.")
    client = clients.find_client(client_id=client_id, user_id=caller.user_id)
    own = client.redirect_uris.split()
    uri = query.get("redirect_uri") or (own[0] if len(own) == 1 else "")
    try:
        redirects.check_redirect(uri)
    except ValueError as error:
        raise InvalidArgument(f"redirect_uri: {error}.") from None
    if not client.redirect_uri_allowed(uri):
        raise InvalidArgument(
            f"This link would return to an address at {redirects.place(uri)} "
            "that the app did not register. Start again from the app."
        )
    return Asking(server, client, uri, query)
