"""Tells `hooks.tool_called` of each tool call, once, however many layers the call passes."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from core import hooks
from core.caller import Caller
from core.errors import FerneryError, trace

logger = logging.getLogger(__name__)

_notes: ContextVar[dict[str, Any] | None] = ContextVar("notes", default=None)


def call_notes() -> dict[str, Any] | None:
    """What the tool now running leaves for the hook's functions. None outside a tool call."""
    return _notes.get()


@contextmanager
def watched(caller: Caller, name: str) -> Iterator[None]:
    """Only the outermost block counts.

    A door opens one around its own checks and transaction, so that the hook hears of those
    refusals too, and what it writes is not rolled back with the call.
    """
    if _notes.get() is not None:
        yield
        return
    token = _notes.set({})
    started = time.perf_counter()
    try:
        yield
    except Exception as error:
        _tell(caller, name, started, error)
        raise
    else:
        _tell(caller, name, started, None)
    finally:
        _notes.reset(token)


def _tell(caller: Caller, name: str, started: float, error: Exception | None) -> None:
    ms = round((time.perf_counter() - started) * 1000, 2)
    if error is None or isinstance(error, FerneryError):
        failure = error
    else:
        failure = FerneryError("The server failed unexpectedly.")
        failure.__cause__ = error
    for listener in hooks.tool_called:
        try:
            listener(caller, name, ms, failure)
        except Exception as fault:
            logger.error("A listener to tool calls failed.\n%s", trace(fault))
