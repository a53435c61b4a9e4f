"""The server that a hook speaks to, and the folder of what is waiting to be sent there."""

import fcntl
import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from fernery import profiles
from fernery.companion.repository import digest
from fernery.files import replace_file, state_folder, swap_in

REST_SECONDS = 15
"""How long a server that failed is left alone, so that it does not slow every hook."""


class Destination:
    def __init__(self, data_dir: str | None) -> None:
        """With a `data_dir`, even an empty one, it is the local memory of that folder."""
        self._server: profiles.Profile | None = None
        url, key = profiles.chosen(None, None, None) if data_dir is None else (None, None)
        if key:
            address = (url or profiles.DEFAULT_URL).strip().rstrip("/")
            self._server, self.arguments = profiles.Profile(address, key.strip()), []
            # What one account captured is never sent with another's key.
            name = f"{address} {key}"
        else:
            self.arguments = ["--data-dir", data_dir] if data_dir else ["--local"]
            name = os.path.realpath(data_dir) if data_dir else ""
        self.folder = state_folder() / "servers" / digest(name)
        self.folder.mkdir(parents=True, exist_ok=True)

    @property
    def server(self) -> profiles.Profile | None:
        """A local memory is there only while some `fernery mcp` keeps it running."""
        if self._server or not is_locked(self.folder / "local.lock"):
            return self._server
        return profiles.Profile(*json.loads((self.folder / "local.json").read_bytes()))

    def announce(self, url: str, api_key: str) -> None:
        """Tells hooks of a local memory, until this process ends."""
        replace_file(self.folder / "local.json", json.dumps([url, api_key]).encode(), private=True)
        fcntl.flock(os.open(self.folder / "local.lock", os.O_RDONLY | os.O_CREAT), fcntl.LOCK_SH)

    @property
    def is_resting(self) -> bool:
        with suppress(OSError):
            return 0 <= time.time() - (self.folder / "trouble").stat().st_mtime < REST_SECONDS
        return False

    def note_trouble(self, cause: str | None) -> None:
        if cause is None:
            (self.folder / "trouble").unlink(missing_ok=True)
        else:
            swap_in(self.folder / "trouble", cause.encode(errors="replace"))

    def waiting(self, box: str) -> list[Path]:
        """`captured` is as a hook left it, and `ready` has been redacted. The oldest first."""
        with suppress(FileNotFoundError):
            found = (each for each in (self.folder / box).iterdir() if each.name[0] != ".")
            return sorted(found, key=lambda each: each.name)
        return []

    def capture(self, item: dict[str, Any]) -> None:
        name = f"{time.time_ns():020}-{os.urandom(4).hex()}"
        swap_in(self.folder / "captured" / name, json.dumps(item).encode())

    def wake_worker(self) -> None:
        """It outlives the hook, and holds none of the host's pipes."""
        has_work = self.waiting("captured") or (
            not self.is_resting and self.server and self.waiting("ready")
        )
        if has_work and not is_locked(self.folder / "worker.lock"):
            command = [sys.executable, "-P", "-m", "fernery.companion.worker", *self.arguments]
            quiet = [(os.POSIX_SPAWN_OPEN, n, os.devnull, os.O_RDWR, 0) for n in range(3)]
            os.posix_spawn(command[0], command, os.environ, file_actions=quiet, setsid=True)


def from_arguments(words: list[str]) -> Destination:
    def value(flag: str) -> str | None:
        return words[words.index(flag) + 1] if flag in words[:-1] else None

    for flag, variable in (
        ("--config-dir", "FERNERY_CONFIG_DIR"),
        ("--profile", "FERNERY_PROFILE"),
    ):
        if given := value(flag):
            os.environ[variable] = given
    return Destination(value("--data-dir") or ("" if "--local" in words else None))


def is_locked(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
