"""Locks between processes. The kernel releases them however their holder ends, `kill -9` too."""

import fcntl
import os
from pathlib import Path
from typing import Self


class Lock:
    """One handle on a lock file, shared or exclusive. Leaving a `with` block closes it."""

    def __init__(self, file: Path) -> None:
        self.descriptor = os.open(file, os.O_RDWR | os.O_CREAT, 0o600)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)

    def acquire(self, *, shared: bool = False, wait: bool = True) -> bool:
        mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        try:
            fcntl.flock(self.descriptor, mode if wait else mode | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


def is_free(file: Path, *, shared: bool = False) -> bool:
    with Lock(file) as lock:
        return lock.acquire(shared=shared, wait=False)
