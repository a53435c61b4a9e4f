"""Callers that keep writing, ingesting and reading, and remember what they were told.

A write is sent again, with the same Idempotency-Key, until it is acknowledged, as the SDK does.
"""

import random
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import httpx2

HANG_SECONDS = 45
NO_CONNECTION, HUNG = 0, -1
ROWS_A_FILE = 30
_RETRY_SECONDS = 0.5
_PEOPLE = ("Ines", "Tomas", "Mirela", "Kofi", "Yuki", "Oren")
_DEEDS = ("repaired", "ordered", "measured", "painted", "returned", "inspected", "moved")
_THINGS = ("the harbour crane", "a crate of seedlings", "the north fence", "two bicycles", "a kiln")


class Call(NamedTuple):
    began: float
    seconds: float
    tool: str
    status: int


@dataclass(frozen=True)
class Upload:
    job: str
    name: str
    codes: list[str]
    at: float


def sentence(code: str) -> str:
    """The same for the same code."""
    chance = random.Random(code)
    person, deed, thing = map(chance.choice, (_PEOPLE, _DEEDS, _THINGS))
    return f"{person} {deed} {thing} under ticket {code}."


def new_code() -> str:
    return f"T{secrets.token_hex(6)}9"


class Load:
    """It runs for as long as its `with` block."""

    def __init__(self, url: str, key: str) -> None:
        self.calls: list[Call] = []
        self.written: dict[str, str] = {}
        """By its code, the id of each memory that was acknowledged."""
        self.uploads: list[Upload] = []
        self.unfound: list[str] = []
        """Codes that a successful recall did not return."""
        self.http = httpx2.Client(
            base_url=url, headers={"X-API-Key": key}, timeout=HANG_SECONDS, trust_env=False
        )
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.http.close()

    def repeat(self, act: Callable[[], object], *, every: float, callers: int = 1) -> None:
        def keep_on() -> None:
            while not self._stopping.wait(random.uniform(0, 2 * every)):
                act()

        for _ in range(callers):
            self._threads.append(threading.Thread(target=keep_on, daemon=True))
            self._threads[-1].start()

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def write(self) -> None:
        code = new_code()
        kind = random.choice([{"type": "semantic"}, {"type": "episodic", "thread": "works"}])
        if reply := self.insist("memory_add", json={"text": sentence(code)} | kind):
            self.written[code] = reply["id"]

    def ingest(self, rows: int = ROWS_A_FILE) -> Upload | None:
        name, codes = f"{new_code()}.csv", [new_code() for _ in range(rows)]
        content = "\n".join(["row,note", *(f"{n},{sentence(c)}" for n, c in enumerate(codes))])
        reply = self.insist("memory_ingest", files={"file": (name, content)}, data={"wait": "0"})
        if not reply:
            return None
        self.uploads.append(upload := Upload(reply["job_id"], name, codes, time.monotonic()))
        return upload

    def read(self) -> None:
        for code in self._recent():
            reply = self.call("memory_recall", json={"query": f"ticket {code}"})
            if reply and not any(code in hit["text"] for hit in reply["hits"]):
                self.unfound.append(code)

    def ask(self) -> None:
        for code in self._recent():
            self.call("memory_answer", json={"query": f"What happened under ticket {code}?"})

    def insist(self, tool: str, **request: Any) -> Any:
        """None if the load was stopped before the server took it."""
        headers = {"Idempotency-Key": secrets.token_hex(16)}
        while not (reply := self.call(tool, headers=headers, **request)):
            if self._stopping.wait(_RETRY_SECONDS):
                return None
        return reply

    def call(self, tool: str, **request: Any) -> Any:
        """The reply's data, or None."""
        reply = self.send(tool, "POST", f"/api/v1/{tool}", **request)
        return reply and reply.json()["data"]

    def send(self, name: str, method: str, path: str, **request: Any) -> httpx2.Response | None:
        began, reply = time.monotonic(), None
        try:
            reply = self.http.request(method, path, **request)
            status = reply.status_code
        except httpx2.TimeoutException:
            status = HUNG
        except httpx2.TransportError:
            status = NO_CONNECTION
        self.calls.append(Call(began, time.monotonic() - began, name, status))
        return reply if status == 200 else None

    def _recent(self) -> list[str]:
        """One of the latest codes, if there is any."""
        latest = list(self.written)[-50:]
        return random.sample(latest, min(len(latest), 1))
