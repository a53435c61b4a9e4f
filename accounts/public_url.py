"""The address by which a client is told to reach this server."""

from django.conf import settings
from django.http import HttpRequest


def server_url(*, scheme: str, host: str) -> str:
    """The address the request used, which works from its machine; behind TLS, the public one."""
    if settings.PUBLIC_URL.startswith("https://"):
        return settings.PUBLIC_URL
    return f"{scheme}://{host}"


def server_url_for(request: HttpRequest) -> str:
    return server_url(scheme=request.scheme or "http", host=request.get_host())
