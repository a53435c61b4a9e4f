"""What is refused on the event loop, before a request costs a thread or a connection."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host
from starlette.types import Message, Receive

from core.errors import Forbidden, InvalidArgument
from gateway.failures import body_too_large


def check_host(host: str) -> None:
    if not _allowed(host):
        raise InvalidArgument(
            f"This server does not answer to the host {host[:100]!r}. "
            "Its operator can add the name to FERNERY_ALLOWED_HOSTS."
        )


def check_origin(origin: str | None) -> None:
    """Only browsers send an Origin."""
    if origin is not None and not may_call_mcp(origin):
        raise Forbidden(
            f"Pages from {origin[:100]!r} may not call this server. "
            "Its operator can add the address to FERNERY_MCP_ORIGINS."
        )


def may_call_mcp(origin: str) -> bool:
    try:
        host = urlsplit(origin).netloc
    except ValueError:
        return False
    return _allowed(host) or bool(host and {"*", origin.lower()} & set(settings.MCP_ORIGINS))


def limit_body(declared: str, receive: Receive, most: int) -> Receive:
    """Refuses an honest Content-Length at once, and any other body as it passes the limit."""
    if declared.isdecimal() and float(declared) > most:
        raise body_too_large()
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > most:
            raise body_too_large()
        return message

    return counted


def _allowed(host: str) -> bool:
    name, _ = split_domain_port(host)
    return bool(name) and validate_host(name, settings.ALLOWED_HOSTS)
