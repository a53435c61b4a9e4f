"""Telling a failure of what the server stands on from a fault of its own."""

import errno
import os

from django.db import InterfaceError, OperationalError
from psycopg.errors import DiskFull

from core.causes import chain
from core.errors import Unavailable

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


def outage(error: Exception) -> Unavailable | None:
    if is_disk_full(error):
        return Unavailable("The server's disk is full. Try again once its operator has made room.")
    if isinstance(error, OperationalError | InterfaceError):
        return Unavailable("The database is not answering. Try again shortly.")
    return None


def is_disk_full(error: Exception) -> bool:
    return any(
        isinstance(each, DiskFull)
        or getattr(each, "errno", None) in _NO_ROOM
        # A reader in a child process can pass on only the words.
        or (isinstance(each, Unavailable) and os.strerror(errno.ENOSPC) in each.message)
        for each in chain(error)
    )
