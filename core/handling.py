"""The request, or the job, that this code is running for."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(slots=True)
class Handling:
    request_id: str
    job_id: str = ""
    failure: BaseException | None = None
    """The server's own fault, if there was one. MCP reports it inside a 200."""
    is_logged: bool = False
    """Whether an error was logged meanwhile."""


current: ContextVar[Handling | None] = ContextVar("handling", default=None)


def new_request_id() -> str:
    return secrets.token_hex(8)


def request_id() -> str:
    """Empty outside a request or a job."""
    return now.request_id if (now := current.get()) else ""


@contextmanager
def handling(request_id: str, *, job_id: str = "") -> Iterator[Handling]:
    handled = Handling(request_id, job_id)
    token = current.set(handled)
    try:
        yield handled
    finally:
        current.reset(token)


def note_failure(error: BaseException) -> None:
    if now := current.get():
        now.failure = error
