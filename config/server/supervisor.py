"""Runs child processes, restarts those that die, and stops them all."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Self

from config.server import records
from config.server.console import say

TICK_SECONDS = 0.1
FIRST_BACKOFF_SECONDS = 0.2
LONGEST_BACKOFF_SECONDS = 30
STEADY_SECONDS = 10
"""A child that ran this long starts its back-off afresh."""


@dataclass(frozen=True, slots=True)
class Program:
    name: str
    command: list[str]
    environment: dict[str, str]
    directory: str | None = None
    user: int | None = None
    group: int | None = None
    descriptors: list[int] = field(default_factory=list)
    stop_signal: int = signal.SIGTERM
    grace_seconds: float = 10

    def open(self, *, output: int | None = None) -> subprocess.Popen[bytes]:
        """Start in a session of its own, so that Ctrl-C reaches the supervisor alone.

        Its stdin is a pipe from us: a child that reads the end of it knows that we are gone.
        """
        return subprocess.Popen(
            self.command,
            env=self.environment,
            cwd=self.directory,
            user=self.user,
            group=self.group,
            extra_groups=None if self.user is None else [],
            pass_fds=self.descriptors,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output and subprocess.STDOUT,
            start_new_session=True,
        )


class Child:
    def __init__(self, program: Program, record: Path | None) -> None:
        self.program = program
        self.failures = 0
        """Deaths since it last ran steadily."""
        self._record = record
        self._restart_at: float | None = None
        self._start()

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def tend(self) -> None:
        now = time.monotonic()
        if self._restart_at is not None:
            if now >= self._restart_at:
                self._start()
        elif self.running:
            self._keep_record()
        else:
            self._clear_away()
            self.failures = 1 if now - self._started_at > STEADY_SECONDS else self.failures + 1
            pause = min(
                FIRST_BACKOFF_SECONDS * 2 ** min(self.failures - 1, 20), LONGEST_BACKOFF_SECONDS
            )
            self._restart_at = now + pause
            name, status = self.program.name, self._process.returncode
            say(f"The {name} process ended with status {status}; restarting in {pause:g} s.")

    def ask_to_stop(self) -> None:
        self._process.send_signal(self.program.stop_signal)

    def await_stop(self, asked_at: float) -> None:
        if self._restart_at is None:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(asked_at + self.program.grace_seconds - time.monotonic())
            self._clear_away()

    def _start(self) -> None:
        self._process = self.program.open()
        self._started_at = time.monotonic()
        self._restart_at = None
        self._is_recorded = False
        self._keep_record()

    def _keep_record(self) -> None:
        """On a full disk it is tried again at each tick."""
        if self._record and not self._is_recorded:
            with suppress(OSError):
                records.write(self._record, self._process.pid)
                self._is_recorded = True

    def _clear_away(self) -> None:
        """End the process's group, and with it whatever it forked."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
        if self._record:
            self._record.unlink(missing_ok=True)


class Supervisor:
    """Leaving a `with` block stops every child."""

    def __init__(self) -> None:
        self._children: list[Child] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        asked_at = time.monotonic()
        for child in self._children:
            child.ask_to_stop()
        for child in self._children:
            child.await_stop(asked_at)

    def start(self, program: Program, *, record: Path | None = None) -> Child:
        self._children.append(Child(program, record))
        return self._children[-1]

    def tend(self) -> None:
        for child in self._children:
            child.tend()
        time.sleep(TICK_SECONDS)


def exit_on_signals() -> None:
    """Turn the first request to stop into SystemExit; a second cannot cut the tidying short."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        numbers.append(signal.SIGHUP)

    def stop(_number: int, _frame: FrameType | None) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)
        raise SystemExit(0)

    for number in numbers:
        signal.signal(number, stop)
