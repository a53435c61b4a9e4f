"""Starts the whole server, or a part of it, in order, and then looks after it."""

import http.client
import signal
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urljoin

import django
from django.conf import settings

from config import environment
from config.folder import DataFolder, Serving
from config.server import embedder, records, roles
from config.server.console import StartError, one_line, say
from config.server.hosting import Guests
from config.server.listening import bind
from config.server.locks import Lock, is_free
from config.server.services import Services
from config.server.startup import opened, release_database
from config.server.supervisor import Child, Supervisor

BACKGROUND = ("worker", "upkeep", "beat")
SLOW_SECONDS = 30
LEFTOVER_GRACE_SECONDS = 3


def serve(
    folder: DataFolder,
    *,
    host: str,
    port: int,
    processes: int = 1,
    demo: bool = False,
    while_needed: bool = False,
) -> None:
    with Lock(folder.run / "serve.lock") as lock:
        if not lock.acquire(wait=False):
            raise StartError(
                f"A server already runs on {folder.path}, at {folder.serving().local_url}. "
                "Stop it, or choose another --data-dir."
            )
        leftovers = [*folder.run.glob("web*.pid"), *(_record(folder, role) for role in BACKGROUND)]
        for leftover in leftovers:
            records.end(leftover, stop_signal=signal.SIGTERM, grace_seconds=LEFTOVER_GRACE_SECONDS)
        with bind(host, port) as listener:
            serving = _serving(host, listener)
            folder.record_serving(serving)
            with _supervised(folder) as (supervisor, services):
                names = ["web", *(f"web-{number}" for number in range(2, processes + 1))]
                _start_web(supervisor, listener, serving, [_record(folder, name) for name in names])
                # Only now, so that they do not slow the web process's start.
                for role in BACKGROUND:
                    supervisor.start(roles.program(role), record=_record(folder, role))
                _announce(serving)
                if demo:
                    _start_demo(folder, serving)
                _look_after(supervisor, services, Guests(folder) if while_needed else None)


def serve_web(folder: DataFolder, *, host: str, port: int, processes: int) -> None:
    """Any number may share a folder, so none keeps records in it."""
    with bind(host, port) as listener:
        serving = _serving(host, listener)
        if is_free(folder.run / "serve.lock"):
            folder.record_serving(serving)
        with _supervised(folder) as (supervisor, services):
            _start_web(supervisor, listener, serving, [None] * processes)
            _announce(serving)
            _look_after(supervisor, services)


def work(folder: DataFolder, chosen: Sequence[str], *, name: str) -> None:
    with _supervised(folder) as (supervisor, services):
        for role in chosen:
            supervisor.start(roles.program(role))
        say(f"{name} is running. Ctrl-C stops it.")
        _look_after(supervisor, services)


@contextmanager
def _supervised(folder: DataFolder) -> Iterator[tuple[Supervisor, Services]]:
    django.setup()
    embedder.check()
    with opened(folder) as services, Supervisor() as supervisor:
        embedder.prepare()
        yield supervisor, services


def _record(folder: DataFolder, name: str) -> Path:
    return folder.run / f"{name}.pid"


def _serving(host: str, listener: socket.socket) -> Serving:
    return Serving(
        host=host,
        port=listener.getsockname()[1],
        public_url=environment.origin("PUBLIC_URL"),
        external_database=bool(environment.text("DATABASE_URL")),
    )


def _start_web(
    supervisor: Supervisor, listener: socket.socket, serving: Serving, kept: Sequence[Path | None]
) -> None:
    """A process for each record."""
    web = roles.program("web", listener=listener)
    started = [supervisor.start(web, record=record) for record in kept]
    _await_health(started[0], serving)


def public_link(link: str) -> str:
    return urljoin(settings.PUBLIC_URL, link)


def _look_after(supervisor: Supervisor, services: Services, guests: Guests | None = None) -> None:
    release_database()
    while not (guests and guests.have_left()):
        supervisor.tend()
        services.tend()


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
