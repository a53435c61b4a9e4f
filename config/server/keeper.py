"""A small process that keeps one embedded service running for as long as any command uses it.

Each user holds a shared lock. The keeper stops the service once it can take that lock for itself,
so the service outlives the command that started it, and never the last one, however that ends.
"""

import json
import os
import sys
from pathlib import Path

from config.server.locks import Lock
from config.server.supervisor import Program, Supervisor, exit_on_signals

ATTEMPTS = 6
"""After this many failures in a row the keeper gives up, and whoever waits reports the log."""


def keep(program: Program, *, users: Path, record: Path, presence: int) -> None:
    """`presence` is the descriptor of the lock that tells others a keeper is alive."""
    exit_on_signals()
    with Lock(users) as unused:
        try:
            with Supervisor() as supervisor:
                child = supervisor.start(program, record=record)
                while child.failures < ATTEMPTS and not unused.acquire(wait=False):
                    supervisor.tend()
        finally:
            # First, so that a user who was waiting to join finds no keeper, and starts one.
            os.close(presence)


if __name__ == "__main__":
    _users, _record, _presence, _program = sys.argv[1:]
    keep(
        Program(**json.loads(_program)),
        users=Path(_users),
        record=Path(_record),
        presence=int(_presence),
    )
