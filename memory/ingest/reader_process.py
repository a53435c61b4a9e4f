"""Running the readers in a child process, under caps on memory and time."""

import json
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from core import limits
from core.errors import Unavailable
from memory.readers.base import Unreadable

if TYPE_CHECKING:
    from memory.readers.host import Outcome, Request

# Starting one takes longer than reading most files, so it is kept for the next: not for so long
# that it has left by itself, and not if it holds a model.
_KEPT_SECONDS = 30
_KEPT_BYTES = 350 * 1024**2
_WATCH_SECONDS = 0.05
_SECONDS_AT_LEAST = 600
_SECONDS_A_MEGABYTE = 600

_idle: list["_Reader"] = []
os.register_at_fork(after_in_child=_idle.clear)


def read_in_child(request: "Request", on_progress: Callable[[float], None]) -> "Outcome":
    """`on_progress` is called many times a second. If it raises, the child is killed."""
    reader = _take()
    megabytes = sum(Path(each["path"]).stat().st_size for each in request["inputs"]) / 1024**2
    try:
        reply = reader.ask(
            request, on_progress, _SECONDS_AT_LEAST + _SECONDS_A_MEGABYTE * megabytes
        )
    except BaseException:
        reader.kill()
        raise
    if reader.bytes_used() < _KEPT_BYTES:
        _idle.append(reader)
    else:
        reader.kill()
    if "unreadable" in reply:
        raise Unreadable(reply["unreadable"])
    if "unavailable" in reply:
        raise Unavailable(f"The server could not read the file: {reply['unavailable']}.")
    outcome: Outcome = reply["outcome"]
    return outcome


def _take() -> "_Reader":
    with suppress(IndexError):
        while reader := _idle.pop():
            if reader.is_fresh:
                return reader
            reader.kill()
    return _Reader()


class _Reader:
    def __init__(self) -> None:
        # It parses strangers' files, and has no use for the server's keys.
        unset = {name: each for name, each in os.environ.items() if not name.startswith("FERNERY_")}
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "memory.readers.host"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=unset,
            process_group=0,
        )
        self._process = psutil.Process(self._child.pid)
        self._heard_at = time.monotonic()

    @property
    def is_fresh(self) -> bool:
        return self._child.poll() is None and time.monotonic() < self._heard_at + _KEPT_SECONDS

    def bytes_used(self) -> int:
        with suppress(psutil.Error):
            return int(self._process.memory_info().rss)
        return 0

    def ask(
        self, request: "Request", on_progress: Callable[[float], None], seconds: float
    ) -> dict[str, Any]:
        assert self._child.stdin
        self._child.stdin.write(json.dumps(request).encode() + b"\n")
        self._child.stdin.flush()
        started = self._heard_at = time.monotonic()
        share = 0.0
        for message in self._messages():
            if message and "progress" not in message:
                return message
            share = message.get("progress", share)
            on_progress(share)
            if self.bytes_used() > limits.READER_MEMORY_BYTES:
                most = limits.READER_MEMORY_BYTES / 1024**3
                raise Unreadable(f"reading it takes more than {most:g} GB of memory. Split it up.")
            stalled = time.monotonic() > self._heard_at + limits.READER_STALL_SECONDS
            if stalled or time.monotonic() > started + seconds:
                raise Unreadable("reading it takes too long. It may be damaged.")
        raise Unreadable("its reader crashed. It may be damaged, or the server short of memory.")

    def kill(self) -> None:
        """With whatever it started."""
        if self._child.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, signal.SIGKILL)
        with suppress(BrokenPipeError), self._child:
            pass

    def _messages(self) -> Iterator[dict[str, Any]]:
        """What it says, with an empty message for each moment of silence."""
        assert self._child.stdout
        pipe, held = self._child.stdout.fileno(), b""
        while True:
            if not select.select([pipe], [], [], _WATCH_SECONDS)[0]:
                yield {}
            elif heard := os.read(pipe, 1 << 20):
                self._heard_at = time.monotonic()
                *lines, held = (held + heard).split(b"\n")
                yield from map(json.loads, lines)
            else:
                return
