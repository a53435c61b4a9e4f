"""One call to the server that gives up in time. An HTTP library would take longer to load."""

import json
import os
import threading
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import unquote, urlsplit

from fernery.companion.destination import Destination
from fernery.profiles import LOOPBACK, Profile

_REPLY_BYTES = 4 * 1024**2


def ask(destination: Destination, tool: str, arguments: dict[str, Any], seconds: float) -> Any:
    """The reply's `data`, or None. A thread waits, since looking up a name has no time-out."""
    if destination.is_resting or not (server := destination.server):
        return None
    outcome: list[Any] = []

    def call() -> None:
        try:
            outcome.append(_post(server, tool, arguments, seconds))
        except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
            outcome.append(f"{server.url}: {error}")

    thread = threading.Thread(target=call, daemon=True)
    thread.start()
    thread.join(seconds)
    data = outcome[0] if outcome else f"{server.url} did not answer in time."
    destination.note_trouble(None if isinstance(data, dict) else str(data))
    return data if isinstance(data, dict) else None


def _post(server: Profile, tool: str, arguments: dict[str, Any], seconds: float) -> Any:
    if not (server.api_key.isascii() and server.api_key.isprintable()):
        raise ValueError("the key has characters that no key has")
    headers = {"Authorization": f"Bearer {server.api_key}", "Content-Type": "application/json"}
    body = json.dumps(arguments, ensure_ascii=False).encode(errors="replace")
    connection = _connection(server.url, seconds)
    connection.request("POST", f"{urlsplit(server.url).path}/api/v1/{tool}", body, headers)
    response = connection.getresponse()
    reply = json.loads(response.read(_REPLY_BYTES))
    if response.status != 200:
        raise ValueError(reply["error"]["message"])
    return reply["data"]


def _connection(url: str, seconds: float) -> HTTPConnection:
    parts = urlsplit(url)
    host = parts.hostname or ""
    if parts.scheme != "https":
        return HTTPConnection(host, parts.port or 80, timeout=seconds)
    named = os.environ.get("https_proxy") or os.environ.get("HTTPS_PROXY")
    if named and host not in LOOPBACK:
        from base64 import b64encode
        from urllib.request import proxy_bypass

        if not proxy_bypass(host):
            proxy = urlsplit(named if "://" in named else f"http://{named}")
            login = b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
            tunnel = HTTPSConnection(proxy.hostname or "", proxy.port or 80, timeout=seconds)
            told = {"Proxy-Authorization": f"Basic {login}"} if proxy.username else {}
            tunnel.set_tunnel(host, parts.port or 443, told)
            return tunnel
    return HTTPSConnection(host, parts.port or 443, timeout=seconds)
