"""Something costly, made on first use, once in each process."""

import ctypes
import os
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from memory.embedding.base import ModelUnavailable

RETRY_SECONDS = 5.0
"""How long a failure is repeated before the next try."""
PATIENCE_SECONDS = 20.0
"""How long a call waits for another thread's load, which may include a download."""

T = TypeVar("T")


class Lazy(Generic[T]):
    def __init__(self, name: str, load: Callable[[], T]) -> None:
        self._name = name
        self._load = load
        self._reset()
        _instances.add(self)

    def _reset(self) -> None:
        self._value: T | None = None
        self._lock = threading.Lock()
        self._failure = ""
        self._failed_at = float("-inf")

    def get(self) -> T:
        """Raises `ModelUnavailable`, naming the model and the cause."""
        if self._value is not None:
            return self._value
        if not self._lock.acquire(timeout=PATIENCE_SECONDS):
            raise ModelUnavailable(f"{self._name} is still loading. Try again shortly.")
        try:
            if self._value is None:
                self._value = self._try_to_load()
            return self._value
        finally:
            self._lock.release()

    def _try_to_load(self) -> T:
        if time.monotonic() < self._failed_at + RETRY_SECONDS:
            raise ModelUnavailable(self._failure)
        try:
            return self._load()
        except Exception as error:
            self._failed_at = time.monotonic()
            self._failure = unavailable(self._name, error).message
            raise ModelUnavailable(self._failure) from error


def unavailable(name: str, cause: Exception | str) -> ModelUnavailable:
    """The error for a model that cannot be used, on one line."""
    if isinstance(cause, ModelUnavailable):
        return cause
    reason = " ".join(str(cause).split()) or type(cause).__name__
    return ModelUnavailable(f"{name} is unavailable: {reason}")


_instances: weakref.WeakSet[Lazy[Any]] = weakref.WeakSet()


def _start_afresh() -> None:
    # A model's threads do not survive a fork, and its sockets are the parent's. The old value is
    # leaked, because its destructor would wait for those threads, even at exit.
    for lazy in _instances:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(lazy._value))
        lazy._reset()


os.register_at_fork(after_in_child=_start_afresh)
