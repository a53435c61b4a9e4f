"""What a socket showed when it opened, from which its caller is built again for each message."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import get_user
from django.http import HttpRequest, parse_cookie

from core.caller import Caller
from core.errors import Forbidden, Unauthenticated
from gateway import guards
from gateway.callers import key_caller, page_caller, presented_key, required_key


@dataclass(frozen=True, slots=True)
class Credentials:
    key: str = field(default="", repr=False)
    session: str = field(default="", repr=False)

    def caller(self, door: str) -> Caller:
        if self.key:
            return key_caller(self.key, door)
        request = HttpRequest()
        request.session = import_module(settings.SESSION_ENGINE).SessionStore(self.session or None)
        request.user = get_user(request)
        if not request.user.is_authenticated:
            raise Unauthenticated("You are signed out. Sign in again.")
        return page_caller(request)


def read_credentials(headers: Mapping[str, str], *, secure: bool) -> Credentials:
    """Browsers let any page open a socket, with our cookie, so only our own pages' may count."""
    guards.check_host(headers.get("host", ""))
    origin = headers.get("origin")
    if origin is not None and origin.lower() not in _own_origins(headers, secure):
        raise Forbidden(f"Pages from {origin[:100]!r} may not open a socket to this server.")
    if origin is None or presented_key(headers):
        return Credentials(key=required_key(headers))
    cookies = parse_cookie(headers.get("cookie", ""))
    return Credentials(session=cookies.get(settings.SESSION_COOKIE_NAME, ""))


def _own_origins(headers: Mapping[str, str], secure: bool) -> set[str]:
    host, public = headers["host"].lower(), settings.PUBLIC_URL.lower()
    if host == urlsplit(public).netloc:
        return {public}
    return {public, f"{'https' if secure else 'http'}://{host}"}
