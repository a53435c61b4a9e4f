"""Log lines, plain or JSON, that hold no user's text and no secret.

Nothing is trusted to be harmless. An exception is told by its type, its frames and what
`core.causes` allows. A library's line keeps the words written in its source and its numbers, and
loses the strings put into it. Our own lines lose their secrets, and all of a URL but its host.

Settings name this module, so it imports no model.
"""

import logging
import re
import sys
import threading
from collections.abc import Mapping
from datetime import UTC, datetime
from types import FrameType
from typing import Any

import orjson

from core import handling
from core.causes import cause_of, is_written_in
from core.errors import trace
from fernery.secrets import redact

WITHHELD = "…"
OUR_PACKAGES = frozenset(
    {"config", "operations", "gateway", "billing", "webhooks", "companion", "marketplace"}
    | {"skills", "orgs"}
    | {"agents_app", "accounts", "memory", "core"}
)

_URL = re.compile(r"\b([a-z][a-z0-9+]{1,20}://)(?:[^\s/]*@)?([^\s/?#'\"]*)([^\s'\"]*)", re.I)
_WARNING = re.compile(r"\S+:\d+: \w+")


def scrub(text: str) -> str:
    """A URL's path can be a secret too: a sign-in link's, or a Slack webhook's."""
    bare = _URL.sub(lambda url: f"{url[1]}{url[2]}{'/' + WITHHELD if url[3] else ''}", text)
    return redact(bare)[0]


def error_of(record: logging.LogRecord) -> BaseException | None:
    return record.exc_info[1] if record.exc_info else None


def message_of(record: logging.LogRecord) -> str:
    """Call it in the thread that logs, as a handler does."""
    ours = record.name.partition(".")[0] in OUR_PACKAGES
    if record.name == "django.request" and hasattr(record, "status_code"):
        match = getattr(getattr(record, "request", None), "resolver_match", None)
        return f"Answered {record.status_code} at /{match.route if match else WITHHELD}"
    if record.name == "py.warnings":
        place = _WARNING.match(record.getMessage())
        return place[0] if place else "A warning"
    if not isinstance(record.msg, str):
        return str(_argument(record.msg, ours=False))
    if not (ours or record.args or _is_literal(record)):
        return f"A message from {record.filename}, line {record.lineno}"
    given: Any = record.args
    if isinstance(given, Mapping):
        given = {name: _argument(value, ours=ours) for name, value in given.items()}
    elif given:
        given = tuple(_argument(value, ours=ours) for value in given)
    try:
        return scrub(record.msg % given if given else record.msg)
    except (TypeError, ValueError, KeyError):
        return scrub(record.msg)


def _argument(value: object, *, ours: bool) -> object:
    if isinstance(value, BaseException):
        return cause_of(value)
    return value if ours or value is None or isinstance(value, int | float) else WITHHELD


def _is_literal(record: logging.LogRecord) -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename != record.pathname:
        frame = frame.f_back
    return frame is not None and (
        is_written_in(frame.f_code, record.msg)
        or any(value is record.msg for value in list(frame.f_globals.values()))
    )


def _context() -> dict[str, str]:
    now = handling.current.get()
    ids = {"request_id": now.request_id, "job_id": now.job_id} if now else {}
    return {name: value for name, value in ids.items() if value}


class PlainFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        ids = "".join(f" [{value}]" for value in _context().values())
        head = f"{self.formatTime(record)} {record.levelname} {record.name}{ids}"
        tail = f"\n{scrub(trace(error))}" if (error := error_of(record)) else ""
        return f"{head}: {message_of(record)}{tail}"


class JsonFormatter(logging.Formatter):
    """One object a line. A record of ours adds keys with `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        message, _, traceback = message_of(record).partition("\n")
        if error := error_of(record):
            traceback = scrub(trace(error))
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": _writable(message),
            **_context(),
            **getattr(record, "fields", {}),
        }
        if traceback:
            line["traceback"] = _writable(traceback)
        return orjson.dumps(line, default=str).decode()


def _writable(text: str) -> str:
    return text.encode(errors="replace").decode()


def capture_strays() -> None:
    """Warnings and a thread's last exception would be printed whole, past the formatters."""

    def log_thread(ended: threading.ExceptHookArgs) -> None:
        if ended.exc_type is not SystemExit:
            logging.getLogger(__name__).error("A thread failed.", exc_info=ended.exc_value)

    logging.captureWarnings(True)
    threading.excepthook = log_thread
