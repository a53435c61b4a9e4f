"""Sees the server's jobs to their end, through restarts of the server and Ctrl-C."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from fernery.client import Client
from fernery.errors import FerneryError
from fernery.results import Result

UNFINISHED = ("queued", "running")
PATIENCE_SECONDS = 60
_WAIT_SECONDS = 1
_LONGEST_WAIT_SECONDS = 600
_LONGEST_PAUSE_SECONDS = 5

Job = dict[str, Any]


class Stopped(Exception):
    """The work was called off."""


class Jobs:
    """May be shared between threads. Setting `stopping` makes each cancel its job and raise.

    It repeats requests itself, and says so, so its client needs no retries. `patience` is how
    long to wait for a server that has answered before, and now does not.
    """

    def __init__(
        self,
        client: Client,
        *,
        patience: float = PATIENCE_SECONDS,
        on_outage: Callable[[FerneryError], None] = lambda error: None,
    ) -> None:
        self.client = client
        self.stopping = threading.Event()
        self._patience = patience
        self._on_outage = on_outage
        self._has_answered = False
        self._is_down = False

    def check(self) -> None:
        if self.stopping.is_set():
            raise Stopped

    def call(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        return self.insist(lambda: self.client.call(tool, **arguments))

    def insist(self, request: Callable[[], Result[Any]]) -> dict[str, Any]:
        """Repeats a request for as long as its failure may pass."""
        first_failure, pause = None, 0.5
        while True:
            self.check()
            try:
                data = request().data
            except FerneryError as error:
                self._has_answered |= error.code not in ("unreachable", "bad_reply")
                first_failure = first_failure or time.monotonic()
                is_late = time.monotonic() - first_failure >= self._patience
                if is_late or not (self._has_answered and _may_pass(error)):
                    raise
                if not self._is_down:
                    self._is_down = True
                    self._on_outage(error)
                self.stopping.wait(error.retry_after or pause)
                pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
            else:
                self._has_answered, self._is_down = True, False
                return data

    def first_wait(self) -> int:
        """For an import or export. `memory_job` needs `ingest`, so a key without that must wait
        in the call that starts the job."""
        try:
            self.call("memory_job", id="none")
        except FerneryError as error:
            if error.status == 403:
                return _LONGEST_WAIT_SECONDS
        return _WAIT_SECONDS

    def follow(self, job: Job, on_progress: Callable[[str, float], None]) -> Job:
        try:
            while job["status"] in UNFINISHED:
                on_progress(job["stage"] or job["status"], job["progress"])
                job = self.call("memory_job", id=job["job_id"], wait=_WAIT_SECONDS)
        except (Stopped, KeyboardInterrupt):
            with suppress(FerneryError):
                self.client.call("memory_job", id=job["job_id"], action="cancel")
            raise
        return job


def _may_pass(error: FerneryError) -> bool:
    return error.code == "unreachable" or error.status in (429, 502, 503, 504)
