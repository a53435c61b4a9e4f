"""What can be said of an exception without its message, which may quote a memory or a secret."""

import os
import socket
import traceback
from collections.abc import Iterator
from types import CodeType

_MOST_CAUSES = 5

# Their messages are about the installation. None is made from what a caller sent.
_OUTSPOKEN = frozenset(
    {
        "builtins.ImportError",
        "builtins.ModuleNotFoundError",
        "builtins.NameError",
        "builtins.UnboundLocalError",
        "builtins.ZeroDivisionError",
        "config.environment.BadSetting",
        "django.core.exceptions.ImproperlyConfigured",
        "psycopg_pool.PoolTimeout",
        "redis.exceptions.AuthenticationError",
        "redis.exceptions.ConnectionError",
        "redis.exceptions.TimeoutError",
    }
)


def chain(error: BaseException | None) -> Iterator[BaseException]:
    """The error, then what led to it."""
    for _ in range(_MOST_CAUSES):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def cause_of(error: BaseException) -> str:
    """One line, such as `IntegrityError, after UniqueViolation (SQLSTATE 23505, blob_once)`."""
    said = (f"{type(each).__name__}{aside(each)}" for each in chain(error))
    return ", after ".join(dict.fromkeys(said))


def aside(error: BaseException) -> str:
    """What is safe to add to its name, in brackets; or nothing."""
    detail = " ".join(_detail(error).split())
    return f" ({detail})" if detail else ""


def is_written_in(code: CodeType, text: str) -> bool:
    """Text that stands whole in a program's source came from no user."""
    return any(isinstance(constant, str) and constant == text for constant in code.co_consts)


def _detail(error: BaseException) -> str:
    name = f"{type(error).__module__}.{type(error).__qualname__}"
    if name in _OUTSPOKEN:
        return str(error)
    if state := getattr(error, "sqlstate", None):
        facts = getattr(error, "diag", None)
        names = (getattr(facts, f"{part}_name", None) for part in ("table", "column", "constraint"))
        return ", ".join([f"SQLSTATE {state}", *filter(None, names)])
    if name == "psycopg.OperationalError":
        # With no SQLSTATE it is libpq's, about the connection.
        return str(error).partition("\n")[0]
    if isinstance(error, socket.gaierror):
        return "a host name was not found"
    if type(error).__module__ == "builtins" and isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno) if isinstance(error.errno, int) else ""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    message = error.args[0] if error.args else None
    if frames and isinstance(message, str) and is_written_in(frames[-1].f_code, message):
        return message
    return ""
