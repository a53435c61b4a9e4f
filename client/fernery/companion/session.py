"""What is known of one conversation, kept in a file between its hooks."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from fernery.companion.repository import digest
from fernery.files import state_folder, swap_in

_MOST_KEPT = 300


class Session:
    def __init__(self) -> None:
        self.folder = ""
        """Where it began. It stays with that repository."""
        self.window = 200_000
        self.prompts: list[str] = []
        """The first, and the latest few."""
        self.failures: dict[str, dict[str, Any]] = {}
        """Those not yet mended, by signature."""
        self.steps: list[str] = []
        self.edits: dict[str, list[str]] = {}
        """In this turn, with the beginning of each new text."""
        self.touched: list[str] = []
        self.snapshot = ""
        self.receipts: list[str] = []
        self.forget_context()

    def forget_context(self) -> None:
        """The agent no longer has what it was given."""
        self.is_briefed = False
        self.seen: list[str] = []
        self.results: dict[str, str] = {}
        """By call, a digest of its result, or where its output is kept."""
        self.said: list[str] = []

    def is_first(self, remark: str) -> bool:
        """True once in a context."""
        is_new = remark not in self.said
        self.said += [remark] * is_new
        return is_new

    def trim(self) -> None:
        for kept in (self.seen, self.said, self.touched, self.steps):
            del kept[:-_MOST_KEPT]
        self.results = dict(list(self.results.items())[-_MOST_KEPT:])
        self.failures = dict(list(self.failures.items())[-10:])


@contextmanager
def opened(name: str) -> Iterator[Session]:
    """Hooks of one conversation may run at once, and take turns here."""
    path = state_folder() / "sessions" / f"{digest(name)}.json"
    path.parent.mkdir(exist_ok=True)
    lock = os.open(path.with_suffix(".lock"), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        session = Session()
        with suppress(OSError, ValueError, TypeError):
            vars(session).update(json.loads(path.read_bytes()))
        yield session
        session.trim()
        swap_in(path, json.dumps(vars(session)).encode())
    finally:
        os.close(lock)
