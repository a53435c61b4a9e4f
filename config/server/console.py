"""What the server commands tell the operator. Stdout is kept for a command's result."""

import sys
from contextlib import suppress


class StartError(Exception):
    """Stops a command with one line that says what is wrong and what to do."""


def say(message: str) -> None:
    # A log on a full disk must not end the supervisor.
    with suppress(OSError):
        print(message, file=sys.stderr, flush=True)


def one_line(value: object) -> str:
    return " ".join(str(value).split())
