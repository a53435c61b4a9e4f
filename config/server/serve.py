"""`fernery serve` and `fernery worker`: start everything in order, then look after it."""

import errno
import http.client
import signal
import socket
import time
from contextlib import closing
from urllib.parse import urljoin

import django
from django.conf import settings

from config import environment
from config.folder import DataFolder, Serving
from config.server import embedder, records, roles
from config.server.console import StartError, one_line, say
from config.server.hosting import Guests
from config.server.locks import Lock
from config.server.services import Services
from config.server.startup import opened, release_database
from config.server.supervisor import Child, Supervisor

ROLES = ("web", "worker", "beat")
SLOW_SECONDS = 30
LEFTOVER_GRACE_SECONDS = 3


def serve(
    folder: DataFolder, *, host: str, port: int, demo: bool = False, while_needed: bool = False
) -> None:
    record = {role: folder.run / f"{role}.pid" for role in ROLES}
    with Lock(folder.run / "serve.lock") as lock:
        if not lock.acquire(wait=False):
            raise StartError(
                f"A server already runs on {folder.path}, at {folder.serving().local_url}. "
                "Stop it, or choose another --data-dir."
            )
        for leftover in record.values():
            records.end(leftover, stop_signal=signal.SIGTERM, grace_seconds=LEFTOVER_GRACE_SECONDS)
        with _bind(host, port) as listener:
            serving = Serving(
                host=host,
                port=listener.getsockname()[1],
                public_url=environment.origin("PUBLIC_URL"),
                external_database=bool(environment.text("DATABASE_URL")),
            )
            folder.record_serving(serving)
            django.setup()
            embedder.check()
            with opened(folder) as services, Supervisor() as supervisor:
                embedder.prepare()
                web = roles.program("web", listener=listener)
                _await_health(supervisor.start(web, record=record["web"]), serving)
                # Only now, so that they do not slow the web process's start.
                for role in ("worker", "beat"):
                    supervisor.start(roles.program(role), record=record[role])
                _announce(serving)
                if demo:
                    _start_demo(folder, serving)
                _look_after(supervisor, services, Guests(folder) if while_needed else None)


def work(folder: DataFolder) -> None:
    django.setup()
    embedder.check()
    with opened(folder) as services, Supervisor() as supervisor:
        embedder.prepare()
        supervisor.start(roles.program("worker"))
        say("A Fernery worker is running. Ctrl-C stops it.")
        _look_after(supervisor, services)


def public_link(link: str) -> str:
    return urljoin(settings.PUBLIC_URL, link)


def _look_after(supervisor: Supervisor, services: Services, guests: Guests | None = None) -> None:
    release_database()
    while not (guests and guests.have_left()):
        supervisor.tend()
        services.tend()


def _bind(host: str, port: int) -> socket.socket:
    """We own the socket, so that callers queue, and are not refused, while the web restarts."""
    if not host:
        # To `bind`, it means every interface: too much to grant to an unset shell variable.
        raise StartError("--host is empty. Give an address, such as 127.0.0.1 or 0.0.0.0.")
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, TypeError) as error:
        listener.close()
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise StartError(f"Port {port} is in use on {host}. Choose another --port.") from None
        reason = getattr(error, "strerror", error)
        raise StartError(f"Cannot listen on {host} port {port}: {reason}.") from None
    return listener


def _await_health(web: Child, serving: Serving) -> None:
    slow_at = time.monotonic() + SLOW_SECONDS
    while (trouble := _health_trouble(serving)) is not None:
        if not web.running:
            raise StartError("The web process failed to start; its reason is above.")
        if time.monotonic() > slow_at:
            say(f"Still waiting for /healthz: {trouble}")
            slow_at += SLOW_SECONDS
        time.sleep(0.05)


def _health_trouble(serving: Serving) -> str | None:
    address = serving.local_url.removeprefix("http://")
    try:
        with closing(http.client.HTTPConnection(address, timeout=10)) as probe:
            probe.request("GET", "/healthz")
            reply = probe.getresponse()
            return None if reply.status == 200 else reply.read(300).decode(errors="replace")
    except (OSError, http.client.HTTPException) as error:
        return one_line(error)


def _start_demo(folder: DataFolder, serving: Serving) -> None:
    from accounts.services import login_link
    from config.demo import account, filling

    file = folder.path / "demo.json"
    record = account.open_account(file)
    link = public_link(login_link(email=account.EMAIL))
    filling.start_filling(record, file, url=serving.local_url, link=link)


def _announce(serving: Serving) -> None:
    from accounts.services import owner_setup_link

    lines = [f"Fernery is running at {settings.PUBLIC_URL}"]
    if serving.public_url:
        lines[0] += f" (listening on {serving.local_url})"
    if link := owner_setup_link():
        lines.append(f"Set up the owner's account with this one-time link: {public_link(link)}")
    print("\n".join(lines), flush=True)
