"""A memory on this machine, with no server to start and no key to copy."""

import json
import os
import subprocess
import sys
import weakref
from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any

from fernery.async_client import AsyncClient
from fernery.client import Client
from fernery.connection import Connection
from fernery.errors import NotConfigured, Unavailable

Folder = str | os.PathLike[str] | None


def local(data_dir: Folder = None, *, agent: str | None = None, **options: Any) -> Client:
    """Join the data folder's server, or start one that runs for as long as any program uses it.

    It needs the `fernery` package, and not only `fernery-client`. With `agent`, the memory is that
    agent's, which is made if it is missing. `options` are those of `Client`.
    """
    return _LocalClient(*attach(data_dir, agent), options)


def local_async(
    data_dir: Folder = None, *, agent: str | None = None, **options: Any
) -> AsyncClient:
    """As `local`. It blocks until the server answers."""
    return _LocalAsyncClient(*attach(data_dir, agent), options)


def has_server() -> bool:
    return bool(entry_points(group="fernery.commands", name="server"))


def attach(data_dir: Folder, agent: str | None) -> tuple[Connection, int]:
    """The connection, and a descriptor that keeps the server running until it is closed."""
    if not has_server():
        raise NotConfigured(
            "A local memory needs the server: install `fernery` in place of `fernery-client`. "
            "Or set FERNERY_URL and FERNERY_API_KEY."
        )
    import fcntl

    # In a process of its own, so that this one loads no Django, and its own `config` hides nothing.
    command = [sys.executable, "-P", "-m", "config.server.hosting", data_dir or "", agent or ""]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        assert host.stdout is not None
        told = json.loads(host.stdout.readline() or '{"error": "Its reason is on stderr."}')
        if "error" in told:
            raise Unavailable(f"Cannot open the local memory. {told['error']}")
        stay = os.open(told["lock"], os.O_RDONLY)
        fcntl.flock(stay, fcntl.LOCK_SH)
    return Connection(told["url"], told["key"]), stay


def _leaving(client: object, stay: int) -> Callable[[], object]:
    """Closes it once: when called, or when the client is collected."""
    return weakref.finalize(client, os.close, stay)


class _LocalClient(Client):
    def __init__(self, connection: Connection, stay: int, options: dict[str, Any]) -> None:
        self._leave = _leaving(self, stay)
        super().__init__(connection.url, connection.api_key, **options)

    def close(self) -> None:
        super().close()
        self._leave()


class _LocalAsyncClient(AsyncClient):
    def __init__(self, connection: Connection, stay: int, options: dict[str, Any]) -> None:
        self._leave = _leaving(self, stay)
        super().__init__(connection.url, connection.api_key, **options)

    async def close(self) -> None:
        await super().close()
        self._leave()
