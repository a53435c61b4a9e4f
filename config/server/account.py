"""The account that runs the embedded services: our own, unless we are root."""

import os
import pwd
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from config.server.console import StartError
from config.server.supervisor import Program

ACCOUNTS = ("fernery", "nobody")


def stand_in() -> pwd.struct_passwd | None:
    """Who runs the services in root's place; PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return None
    for name in ACCOUNTS:
        with suppress(KeyError):
            return pwd.getpwnam(name)
    raise StartError("PostgreSQL cannot run as root. Create an account named 'fernery' for it.")


def hand_over(directory: Path) -> None:
    """Make `directory` private to the services' account."""
    directory.mkdir(exist_ok=True)
    directory.chmod(0o700)
    if (account := stand_in()) and directory.stat().st_uid != account.pw_uid:
        # The folder itself goes last, so that an interrupted hand-over is taken up again.
        for path in [*directory.rglob("*"), directory]:
            os.lchown(path, account.pw_uid, account.pw_gid)


def program(
    binary: Path, arguments: Iterable[str], *, directory: Path, stop_signal: int, grace: float
) -> Program:
    """Run in `directory`, which is entered before root is given up, and with no secrets of ours."""
    account = stand_in()
    return Program(
        name=binary.name,
        command=[str(binary), *arguments],
        environment={"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},
        directory=str(directory),
        user=account.pw_uid if account else None,
        group=account.pw_gid if account else None,
        stop_signal=stop_signal,
        grace_seconds=grace,
    )
