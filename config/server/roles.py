"""The server's own processes: `python -m config.server.roles web|worker|upkeep|beat`."""

import gc
import os
import signal
import socket
import sys
import threading
import time
import warnings
from typing import Any

from config.server.supervisor import Program
from core import limits
from operations.logs import capture_strays

KEEP_ALIVE_SECONDS = 620
"""Longer than an agent thinks between calls, and than a proxy keeps its own idle connections."""
PING_SECONDS = 20
"""Keeps a proxy from closing a quiet socket, and finds those whose peer has vanished."""
DRAIN_SECONDS = 5
GRACE_SECONDS = 8
WORKER_NICENESS = 10
UPKEEP_AT_ONCE = 2
"""One may be building an index for an hour."""
SOCKET_OPTIONS: dict[str, Any] = {
    "ws": "websockets-sansio",
    # Somewhat larger messages get an error that names the limit; beyond this, code 1009.
    "ws_max_size": 2 * limits.SOCKET_MESSAGE_BYTES,
    "ws_ping_interval": PING_SECONDS,
    "ws_ping_timeout": PING_SECONDS,
    # Frames are small, and a compressor would cost each socket memory.
    "ws_per_message_deflate": False,
}


def program(role: str, *, listener: socket.socket | None = None) -> Program:
    descriptors = [listener.fileno()] if listener else []
    return Program(
        name=role,
        # -P: a `config` or `core` in the working directory must not hide ours.
        command=[sys.executable, "-P", "-m", "config.server.roles", role, *map(str, descriptors)],
        environment=os.environ | {"FERNERY_ROLE": role},
        descriptors=descriptors,
        grace_seconds=GRACE_SECONDS,
    )


def web(listener: str) -> None:
    import uvicorn
    from django.conf import settings

    config = uvicorn.Config(
        "config.asgi:application",
        loop="uvloop",
        http="httptools",
        lifespan="on",
        access_log=False,
        log_config=None,
        server_header=False,
        forwarded_allow_ips=settings.TRUSTED_PROXIES,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=DRAIN_SECONDS,
        **SOCKET_OPTIONS,
    )
    config.load()
    # What was imported stays for good; a full collection need not stall a request to walk it.
    gc.freeze()
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=int(listener))])


def worker(role: str) -> None:
    from celery.exceptions import SecurityWarning
    from django.conf import settings

    from config.celery import QUEUES

    os.nice(WORKER_NICENESS)
    # The warning about root is about pickled messages; ours are JSON.
    warnings.simplefilter("ignore", SecurityWarning)
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    at_once = UPKEEP_AT_ONCE if role == "upkeep" else settings.WORKERS
    _celery("worker", f"--queues={QUEUES[role]}", f"--concurrency={at_once}", *alone)


def beat() -> None:
    os.nice(WORKER_NICENESS)
    # The schedule is kept in memory, so a crash leaves no file to be corrupt.
    _celery("beat", "--scheduler=celery.beat:Scheduler")


def _celery(*arguments: str) -> None:
    from config.celery import app

    app.start(["--quiet", "--skip-checks", *arguments])


def _stop_with_supervisor() -> None:
    """Our stdin is a pipe from the supervisor, and ends only when the supervisor does."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    capture_strays()
    threading.Thread(target=_stop_with_supervisor, daemon=True).start()
    if sys.argv[1] == "web":
        web(sys.argv[2])
    elif sys.argv[1] == "beat":
        beat()
    else:
        worker(sys.argv[1])
