"""The latest fault, kept for `fernery companion` to show, since a hook must be silent."""

from pathlib import Path

from fernery.files import state_folder, swap_in


def location() -> Path:
    return state_folder() / "last-error.txt"


def note(fault: str) -> None:
    swap_in(location(), fault.encode(errors="replace"))
