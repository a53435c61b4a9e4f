"""Clients, which register (RFC 7591) or are named by the address of a document about them.

The toolkit has both, but refuses a client that lists one grant type or way of authenticating
more than the server has, as ChatGPT does, and fetches documents past our guard.
"""

import json
from datetime import timedelta
from typing import Annotated, Any
from urllib.parse import urlsplit

from django.utils import timezone
from oauth2_provider.models import Application
from pydantic import AfterValidator, ConfigDict, Field

from accounts import tokens
from accounts.connectors import redirects, retention, throttling
from accounts.connectors.discovery import AUTH_METHODS, GRANT_TYPES
from core import limits
from core.arguments import Arguments, parse_arguments
from core.errors import FerneryError, InvalidArgument, TooLarge
from core.fetching import Fetcher, status_error

DOCUMENT_KEPT = timedelta(minutes=5)
_DOCUMENT_SECONDS = 5
_NAME_CHARS = 80
_TOO_LARGE = f"A client's metadata may hold at most {limits.CLIENT_BYTES >> 10} KB."


def _has_code_grant(given: list[str]) -> list[str]:
    if "authorization_code" not in given:
        raise ValueError("must include authorization_code")
    return given


def _one_visible_line(given: str) -> str:
    """A stranger chose it, so nothing in it may reorder or hide the words around it."""
    visible = "".join(each for each in given if each.isprintable() or each.isspace())
    return " ".join(visible.split())[:_NAME_CHARS]


class Metadata(Arguments):
    model_config = ConfigDict(extra="ignore")

    redirect_uris: Annotated[
        list[Annotated[str, AfterValidator(redirects.check_redirect)]],
        Field(min_length=1, max_length=limits.CLIENT_REDIRECTS),
    ]
    client_name: Annotated[str, AfterValidator(_one_visible_line)] = ""
    grant_types: Annotated[list[str], AfterValidator(_has_code_grant)] = GRANT_TYPES
    token_endpoint_auth_method: str = ""
    token_endpoint_auth_methods_supported: list[str] = []
    client_id: str = ""

    def columns(self) -> dict[str, Any]:
        return {
            "name": self.client_name or "An unnamed app",
            "redirect_uris": " ".join(self.redirect_uris),
            "authorization_grant_type": Application.GRANT_AUTHORIZATION_CODE,
            "client_type": Application.CLIENT_PUBLIC,
            "client_secret": "",
            # Its digest is stored. A slow hash would only let strangers spend our time.
            "hash_client_secret": False,
        }


def register_client(*, body: bytes, address: str) -> dict[str, Any]:
    """The reply to a registration from that network address."""
    wanted = _parse(body)
    method = wanted.token_endpoint_auth_method or "client_secret_basic"
    if method not in AUTH_METHODS:
        raise InvalidArgument(f"token_endpoint_auth_method: use {', '.join(AUTH_METHODS)}.")
    throttling.count("registrations", address, limits.REGISTRATIONS_A_MINUTE)
    client = Application(registration_source=Application.RegistrationSource.DCR, **wanted.columns())
    issued: dict[str, Any] = {}
    if method != "none":
        issued = {"client_secret": tokens.new_token(), "client_secret_expires_at": 0}
        client.client_type = Application.CLIENT_CONFIDENTIAL
        client.client_secret = tokens.digest(issued["client_secret"])
    client.save()
    retention.drop_surplus_clients()
    return issued | {
        "client_id": client.client_id,
        "client_id_issued_at": int(client.created.timestamp()),
        "client_name": client.name,
        "redirect_uris": wanted.redirect_uris,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
        "token_endpoint_auth_method": method,
    }


def find_client(*, client_id: str, user_id: int | None) -> Application:
    """For a signed-in person's consent, which is the only time that a document is fetched."""
    client = Application.objects.filter(client_id=client_id).first()
    if client and not (client.cimd_expires_at and client.cimd_expires_at <= timezone.now()):
        return client
    if not client_id.startswith("https://"):
        raise InvalidArgument(
            "This app is not registered here, or no longer is. Remove Fernery from it, "
            "and add it again."
        )
    throttling.count("fetches of client documents", user_id, limits.CLIENT_FETCHES_A_MINUTE)
    try:
        document = _read_document(client_id)
    except FerneryError as error:
        raise InvalidArgument(f"The app's description cannot be used. {error.message}") from None
    columns = document.columns() | {
        "registration_source": Application.RegistrationSource.CIMD,
        "cimd_expires_at": timezone.now() + DOCUMENT_KEPT,
    }
    client, _ = Application.objects.update_or_create(client_id=client_id, defaults=columns)
    retention.drop_surplus_clients()
    return client


def publisher(client: Application) -> str | None:
    """The host that vouches for a client's name. Nobody does for one that registered."""
    if client.registration_source == Application.RegistrationSource.CIMD:
        return redirects.place(client.client_id)
    return None


def _read_document(url: str) -> Metadata:
    _check_document_address(url)
    with Fetcher(max_bytes=limits.CLIENT_BYTES, seconds=_DOCUMENT_SECONDS) as fetcher:
        try:
            response = fetcher.send(url, headers={"Accept": "application/json"})
            if response.url != url:
                raise InvalidArgument("Its address redirects to another.")
            if response.status_code != 200:
                raise status_error(response)
            document = _parse(b"".join(fetcher.chunks(response)))
        except TooLarge:
            raise TooLarge(_TOO_LARGE) from None
    if document.client_id != url:
        raise InvalidArgument("client_id: must be the address of the document itself.")
    preferred = document.token_endpoint_auth_method or "none"
    if "none" not in (preferred, *document.token_endpoint_auth_methods_supported):
        raise InvalidArgument("token_endpoint_auth_method: must be, or offer, none.")
    return document


def _check_document_address(url: str) -> None:
    try:
        segments = urlsplit(redirects.check_redirect(url)).path.split("/")
    except ValueError as error:
        raise InvalidArgument(f"client_id: {error}.") from None
    if len(url) > limits.NAME_CHARS or not any(segments) or {".", ".."} & set(segments):
        raise InvalidArgument(
            f"client_id: must have a path without dot segments, and at most {limits.NAME_CHARS} "
            "characters."
        )


def _parse(body: bytes) -> Metadata:
    if len(body) > limits.CLIENT_BYTES:
        raise TooLarge(_TOO_LARGE)
    try:
        given = json.loads(body)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise InvalidArgument("A client's metadata must be a JSON object.")
    try:
        return parse_arguments(Metadata, given)
    except TooLarge as error:
        raise InvalidArgument(error.message) from None
