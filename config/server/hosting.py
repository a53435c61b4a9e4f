"""Opens a memory for a local program: `python -m config.server.hosting [FOLDER [AGENT]]`.

It joins the folder's server or starts one, prints its address and a key as one line of JSON, and
ends when stdin does. By then the program holds the guests' lock, which keeps that server running.
"""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx2
from django.core.exceptions import ImproperlyConfigured

from config.folder import DataFolder, Serving
from config.server.console import StartError, one_line
from config.server.locks import Lock, is_free
from fernery.files import replace_file

GUESTS = "guests.lock"
LINGER_SECONDS = 15
"""A notebook that restarts, or a script that is run again, finds the server still there."""

_FERNERY = [sys.executable, "-P", "-m", "fernery"]
_POLL_SECONDS = 0.05
_JOINING_SECONDS = 1_800
_LOG_LINES = 5


class Guests:
    """The server's side: tells when no program has needed it for a while."""

    def __init__(self, folder: DataFolder) -> None:
        self._file, self._seen = folder.run / GUESTS, time.monotonic()

    def have_left(self) -> bool:
        """Once true, newcomers wait until this process has ended, and then start another."""
        if not is_free(self._file):
            self._seen = time.monotonic()
        if time.monotonic() - self._seen < LINGER_SECONDS:
            return False
        lock = Lock(self._file)
        if not (is_alone := lock.acquire(wait=False)):
            os.close(lock.descriptor)
        return is_alone


def host(folder: DataFolder, agent: str) -> None:
    folder.create()
    with Lock(folder.run / GUESTS) as guest:
        guest.acquire(shared=True)
        with Lock(folder.run / "hosting.lock") as turn:
            turn.acquire()
            url = _served(folder)
            key = _key(folder, url, agent)
        print(json.dumps({"url": url, "key": key, "lock": str(folder.run / GUESTS)}), flush=True)
        sys.stdin.read()


def _served(folder: DataFolder) -> str:
    started, stale, deadline = None, None, time.monotonic() + _JOINING_SECONDS
    while time.monotonic() < deadline:
        if started is None and is_free(folder.run / "serve.lock"):
            stale, started = _recorded(folder), _start(folder)
        elif started is not None and started.poll() is not None:
            lines = (folder.logs / "serve.log").read_text(errors="replace").splitlines()
            raise StartError(f"The server did not start: {' '.join(lines[-_LOG_LINES:])}")
        # Until it has recorded its address, the last one may be another server's.
        elif _recorded(folder) not in (None, stale):
            url = folder.serving().local_url
            if _status(url, "/healthz") == 200:
                return url
        time.sleep(_POLL_SECONDS)
    raise StartError(f"The server on {folder.path} is not ready. See its output.")


def _recorded(folder: DataFolder) -> int | None:
    with suppress(FileNotFoundError):
        return (folder.run / "serving.json").stat().st_mtime_ns
    return None


def _start(folder: DataFolder) -> subprocess.Popen[bytes]:
    options = ["--data-dir", str(folder.path), "--port", str(_port()), "--while-needed"]
    with (folder.logs / "serve.log").open("wb") as log:
        return subprocess.Popen(
            [*_FERNERY, "serve", *options],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=folder.path,
            start_new_session=True,
        )


def _port() -> int:
    """The usual folder has the usual port, if that is free. Any other must not take it."""
    usual = Serving()
    with suppress(OSError), socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if "FERNERY_DATA_DIR" not in os.environ:
            probe.bind((usual.host, usual.port))
            return usual.port
    return 0


def _status(url: str, path: str, key: str = "") -> int | None:
    with suppress(httpx2.HTTPError):
        return httpx2.get(url + path, headers={"X-API-Key": key}, trust_env=False).status_code
    return None


def _key(folder: DataFolder, url: str, agent: str) -> str:
    """Kept in the folder, and made again if it was revoked. The account never changes."""
    file = folder.path / "local.json"
    kept: dict[str, Any] = {"email": "", "keys": {}}
    with suppress(OSError, ValueError, TypeError):
        kept |= json.loads(file.read_text())
    keys = dict(kept["keys"])
    if agent not in keys or _status(url, "/api/v1/me/", keys[agent]) == 401:
        asked = ["--data-dir", str(folder.path), f"--email={kept['email']}", f"--agent={agent}"]
        made = subprocess.run([*_FERNERY, "key", "local", *asked], capture_output=True, text=True)
        if made.returncode:
            raise StartError(made.stderr.strip().removeprefix("fernery: "))
        email, keys[agent] = made.stdout.split()
        replace_file(file, json.dumps({"email": email, "keys": keys}).encode(), private=True)
    return str(keys[agent])


if __name__ == "__main__":
    place, agent_name = [*sys.argv[1:], "", ""][:2]
    if place:
        os.environ["FERNERY_DATA_DIR"] = str(Path(place).expanduser().absolute())
    try:
        host(DataFolder.from_environment(), agent_name)
    except (StartError, ImproperlyConfigured, OSError) as error:
        print(json.dumps({"error": one_line(error)}), flush=True)
