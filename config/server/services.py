"""The embedded services of a data folder, shared by every command that is using it."""

import json
import os
import re
import stat
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from typing import Protocol

from config import environment
from config.folder import DataFolder
from config.server import postgres, records, valkey
from config.server.console import StartError, one_line, say
from config.server.locks import Lock, is_free
from config.server.supervisor import Program

POLL_SECONDS = 0.02
SLOW_SECONDS = 10
LOG_BYTES = 10 * 1024 * 1024

_ROUTINE = re.compile("; restarting in|system is starting up")


class Recipe(Protocol):
    """What a service's module provides."""

    @property
    def NAME(self) -> str: ...
    @property
    def STOP_SIGNAL(self) -> int: ...
    @property
    def GRACE_SECONDS(self) -> float: ...
    def prepare(self, folder: DataFolder) -> Program: ...
    def answers(self, folder: DataFolder) -> bool: ...


RECIPES: dict[str, Recipe] = {"DATABASE_URL": postgres, "REDIS_URL": valkey}
"""By the variable that replaces each."""


class Service:
    """This process's use of one service. See `keeper` for how uses are counted."""

    def __init__(self, recipe: Recipe, folder: DataFolder) -> None:
        self._recipe = recipe
        self._folder = folder
        self._keeper: subprocess.Popen[bytes] | None = None
        self._log = folder.logs / f"{recipe.NAME}.log"
        self._users, self._presence, self._gate, self._record = (
            folder.run / f"{recipe.NAME}.{part}" for part in ("users", "keeper", "gate", "pid")
        )

    @contextmanager
    def used(self) -> Iterator[None]:
        try:
            with Lock(self._users) as use:
                use.acquire(shared=True)
                self.tend()
                yield
        finally:
            self._await_stop()

    def tend(self) -> None:
        """Start a keeper unless there is one."""
        if self._keeper and self._keeper.poll() is None:
            return
        with Lock(self._gate) as gate, Lock(self._presence) as presence:
            gate.acquire()
            if presence.acquire(wait=False):
                self._end_orphan()
                self._keeper = self._start_keeper(presence)

    def await_answer(self) -> None:
        slow_at: float | None = time.monotonic() + SLOW_SECONDS
        while not self._recipe.answers(self._folder):
            if self._keeper and self._keeper.poll() is not None:
                raise StartError(
                    f"The embedded {self._recipe.NAME} did not start: {self._last_words()} "
                    f"(see {self._log})"
                )
            if slow_at and time.monotonic() > slow_at:
                say(f"Still waiting for {self._recipe.NAME}; see {self._log}.")
                slow_at = None
            time.sleep(POLL_SECONDS)
            if not self._keeper:
                self.tend()

    def _start_keeper(self, presence: Lock) -> subprocess.Popen[bytes]:
        program = json.dumps(asdict(self._recipe.prepare(self._folder)))
        if self._log.exists() and self._log.stat().st_size > LOG_BYTES:
            self._log.replace(self._log.with_suffix(".old.log"))
        arguments = [str(self._users), str(self._record), str(presence.descriptor), program]
        with self._log.open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "config.server.keeper", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[presence.descriptor],
                start_new_session=True,
            )

    def _await_stop(self) -> None:
        """If we were the last user, return only when the service is gone."""
        # The keeper holds the users' lock exclusively while it stops the service.
        while is_free(self._users) or not is_free(self._users, shared=True):
            with Lock(self._presence) as presence:
                if presence.acquire(wait=False):
                    self._end_orphan()
                    if self._keeper:
                        self._keeper.wait()
                    return
            time.sleep(POLL_SECONDS)

    def _end_orphan(self) -> None:
        """End a service whose keeper was killed."""
        recipe = self._recipe
        records.end(
            self._record, stop_signal=recipe.STOP_SIGNAL, grace_seconds=recipe.GRACE_SECONDS
        )

    def _last_words(self) -> str:
        lines = self._log.read_text(errors="replace").splitlines()[-20:]
        told = [line for line in lines if line.strip() and not _ROUTINE.search(line)]
        fatal = [line for line in told if "FATAL" in line or "PANIC" in line]
        return one_line((fatal or told or ["it gave no reason"])[-1])


class Services:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self.each = [
            Service(recipe, folder)
            for variable, recipe in RECIPES.items()
            if not environment.text(variable)
        ]

    def tend(self) -> None:
        """Mend what has gone missing since the start."""
        if self.each:
            _link_short_path(self._folder)
        for service in self.each:
            service.tend()


@contextmanager
def embedded_services(folder: DataFolder) -> Iterator[Services]:
    """Start or join each service that no variable replaces, and wait until they answer."""
    folder.create()
    services = Services(folder)
    with ExitStack() as stack:
        for service in services.each:
            stack.enter_context(service.used())
        services.tend()
        for service in services.each:
            service.await_answer()
        yield services


def _link_short_path(folder: DataFolder) -> None:
    link = folder.short_path
    if link == folder.path:
        return
    link.parent.mkdir(mode=0o700, exist_ok=True)
    status = link.parent.lstat()
    if status.st_uid != os.geteuid() or not stat.S_ISDIR(status.st_mode) or status.st_mode & 0o077:
        raise StartError(
            f"{link.parent} must be a private folder of yours. Remove it, or choose a data folder "
            "with a short, plain path."
        )
    with suppress(FileExistsError):
        link.symlink_to(folder.path)
