"""The headers that every response carries, whichever door or guard made it, and CORS.

A page on another site may call only routes that take no cookie, so it can do no more than the key
that it holds. No response ever allows credentials.
"""

from csp.utils import build_policy
from django.conf import settings
from starlette.types import Message, Scope, Send

from gateway import guards

Pairs = list[tuple[bytes, bytes]]

_OPEN_TO_ALL = (
    "/api/",
    *("/v1/", "/v2/", "/v3/"),
    "/.well-known/oauth-",
    "/.well-known/openid-configuration",
    "/oauth/register",
    "/oauth/token",
    "/oauth/revoke",
)
_PAGES_AMONG_THEM = "/api/docs"
_EXPOSED = (b"access-control-expose-headers", b"*")
_TO_ALL = [(b"access-control-allow-origin", b"*"), _EXPOSED]
_VARIES = (b"vary", b"Origin")
_PREFLIGHT = [
    (b"access-control-allow-methods", b"GET, HEAD, POST, PUT, PATCH, DELETE"),
    # The wildcard does not cover Authorization.
    (b"access-control-allow-headers", b"Authorization, *"),
    (b"access-control-max-age", b"7200"),
]


class Headers:
    def __init__(self) -> None:
        usual = {
            "content-security-policy": build_policy(),
            "x-content-type-options": "nosniff",
            "x-frame-options": "DENY",
            "referrer-policy": "same-origin",
            "permissions-policy": "camera=(), geolocation=(), payment=(), usb=()",
            "strict-transport-security": _hsts(),
        }
        self._usual = [(name.encode(), text.encode()) for name, text in usual.items() if text]

    def added_to(self, send: Send, scope: Scope) -> Send:
        """A header that the response sets itself stands: a download has a tighter policy."""
        extra = self._usual + _cors(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = list(message.get("headers", ()))
                names = {name.lower() for name, _ in own}
                message["headers"] = own + [pair for pair in extra if pair[0] not in names]
            await send(message)

        return send_with_headers


def is_allowed_preflight(scope: Scope) -> bool:
    return (
        scope["method"] == "OPTIONS"
        and any(name == b"access-control-request-method" for name, _ in scope["headers"])
        and _EXPOSED in _cors(scope)
    )


async def answer_preflight(send: Send) -> None:
    """A browser sends it with no key."""
    await send({"type": "http.response.start", "status": 204, "headers": _PREFLIGHT})
    await send({"type": "http.response.body"})


def _cors(scope: Scope) -> Pairs:
    path = scope["path"]
    if path.startswith(_OPEN_TO_ALL) and not path.startswith(_PAGES_AMONG_THEM):
        return _TO_ALL
    if path not in ("/mcp", "/mcp/"):
        return []
    # MCP's specification has servers check the Origin, so here it is a list.
    origin = next((text for name, text in scope["headers"] if name == b"origin"), None)
    if origin and guards.may_call_mcp(origin.decode("latin-1")):
        return [(b"access-control-allow-origin", origin), _EXPOSED, _VARIES]
    return []


def _hsts() -> str:
    parts = {
        f"max-age={settings.SECURE_HSTS_SECONDS}": True,
        "includeSubDomains": settings.SECURE_HSTS_INCLUDE_SUBDOMAINS,
        "preload": settings.SECURE_HSTS_PRELOAD,
    }
    wanted = "; ".join(part for part, is_on in parts.items() if is_on)
    return wanted if settings.SECURE_HSTS_SECONDS else ""
