"""The embedded Valkey. It holds only what may be lost: wake-up messages, counters and a cache."""

import signal
import socket

from config.folder import DataFolder
from config.server import account
from config.server.binaries import binary
from config.server.supervisor import Program

NAME = "valkey"
STOP_SIGNAL = signal.SIGTERM
GRACE_SECONDS = 5

_SETTINGS = {
    "port": "0",
    "unixsocket": "valkey.sock",
    "unixsocketperm": "700",
    "save": "",
    "maxmemory": "256mb",
    "maxmemory-policy": "volatile-lru",
    "loglevel": "warning",
}


def prepare(folder: DataFolder) -> Program:
    directory = folder.path / NAME
    account.hand_over(directory)
    return account.program(
        binary("valkey-server"),
        [word for name, value in _SETTINGS.items() for word in (f"--{name}", value)],
        directory=directory,
        stop_signal=STOP_SIGNAL,
        grace=GRACE_SECONDS,
    )


def answers(folder: DataFolder) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(folder.short_path / NAME / _SETTINGS["unixsocket"])) == 0
