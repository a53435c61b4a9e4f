"""A Fernery server to measure: a fresh one of our own, or one that is already running."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import psutil

from benchmarks.errors import BenchmarkError
from benchmarks.progress import say
from config.server import roles

HOST = "127.0.0.1"
# A first start downloads the database and the model.
START_SECONDS = 900
STOP_SECONDS = 60
_FERNERY = (sys.executable, "-m", "fernery")
# With these set, a server of our own would write into the operator's database.
_OUTSIDE_SERVICES = tuple(
    f"FERNERY_{name}" for name in ("DATABASE_URL", "PGBOUNCER_URL", "REDIS_URL", "PUBLIC_URL")
)


@dataclass(frozen=True)
class Server:
    url: str
    environment: dict[str, str]
    """The settings under which `fernery key create` reaches the server's database."""
    web_pid: int | None = None

    def create_key(self) -> str:
        """The key of a new account, and so of an empty space."""
        email = f"benchmark-{secrets.token_hex(6)}@example.com"
        command = [*_FERNERY, "key", "create", "--email", email]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if done.returncode:
            raise BenchmarkError(f"`fernery key create` failed:\n{done.stderr[-2000:]}")
        return done.stdout.strip()


def existing_server(url: str, data_dir: Path | None) -> Server:
    given = {"FERNERY_DATA_DIR": str(data_dir)} if data_dir else {}
    return Server(url, os.environ | given)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="fernery-") as folder:
        # Under root, Postgres runs as another user, who must be able to pass through.
        Path(folder).chmod(0o711)
        yield Path(folder)


@contextmanager
def temporary_server(settings: dict[str, str] | None = None, *options: str) -> Iterator[Server]:
    say("Starting a server in a temporary folder.")
    with temporary_folder() as folder, served(folder, settings, *options) as server:
        yield server


@contextmanager
def served(folder: Path, settings: dict[str, str] | None = None, *options: str) -> Iterator[Server]:
    """`fernery serve`, on the `data` inside a folder."""
    port, log = free_port(), folder / "serve.log"
    environment = environment_for(folder) | (settings or {})
    process = start(["serve", "--host", HOST, "--port", str(port), *options], environment, log)
    try:
        wait_until_healthy(process, port, log)
        yield Server(f"http://{HOST}:{port}", environment, listener(process.pid, port))
    finally:
        stop(process)


@contextmanager
def temporary_django() -> Iterator[None]:
    with temporary_folder() as folder, django_on(folder):
        yield


@contextmanager
def django_on(folder: Path) -> Iterator[None]:
    """Django in this process, on the `data` inside a folder."""
    from config.server import startup

    for name in _OUTSIDE_SERVICES:
        os.environ.pop(name, None)
    with startup.opened(startup.choose_folder(folder / "data"), migrate=True):
        yield


def environment_for(folder: Path) -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if k not in _OUTSIDE_SERVICES}
    return inherited | {"FERNERY_DATA_DIR": f"{folder}/data", "FERNERY_RATE_LIMIT": "0"}


def start(arguments: list[str], environment: dict[str, str], log: Path) -> subprocess.Popen[bytes]:
    with log.open("a") as output:
        command = [*_FERNERY, *arguments]
        return subprocess.Popen(command, env=environment, stdout=output, stderr=output)


@contextmanager
def second_web_process(server: Server) -> Iterator[str]:
    """The address of another web process on the same database and Redis."""
    log = Path(server.environment["FERNERY_DATA_DIR"]).with_name("web.log")
    with socket.create_server((HOST, 0)) as door, log.open("w") as output:
        port = door.getsockname()[1]
        process = subprocess.Popen(
            roles.program("web", listener=door).command,
            env=server.environment,
            pass_fds=[door.fileno()],
            # It ends, with its process group, when its stdin does.
            stdin=subprocess.PIPE,
            start_new_session=True,
            stdout=output,
            stderr=output,
        )
    try:
        wait_until_healthy(process, port, log)
        yield f"http://{HOST}:{port}"
    finally:
        stop(process)


def listener(root_pid: int, port: int) -> int | None:
    """The process that listens on the port: the root, or the largest of its descendants."""
    root, sizes = psutil.Process(root_pid), {}
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.Error):
            sockets = process.net_connections("tcp")
            if any(s.status == psutil.CONN_LISTEN and s.laddr.port == port for s in sockets):
                sizes[process.pid] = process.memory_info().rss
    return max(sizes, key=sizes.__getitem__, default=None)


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


def wait_until_healthy(process: subprocess.Popen[bytes], port: int, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError, HTTPException), closing(HTTPConnection(HOST, port, 30)) as web:
            web.request("GET", "/healthz")
            if web.getresponse().status == 200:
                return
        time.sleep(0.5)
    raise BenchmarkError(f"`fernery serve` did not start:\n{log.read_text()[-2000:]}")


def stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
        process.kill()
        process.wait()
