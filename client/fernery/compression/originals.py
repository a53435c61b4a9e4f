"""Whole outputs, kept for a while so that a shortened one can point at its own."""

import time
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from fernery.files import state_folder, swap_in

KEPT_SECONDS = 7 * 86_400
KEPT_BYTES = 200 * 1024**2


def place_for(text: str) -> Path:
    name = blake2b(_bytes(text), digest_size=6).hexdigest()
    return state_folder() / "output" / f"{name}.txt"


def keep(text: str) -> None:
    swap_in(place_for(text), _bytes(text))


def read(path: str) -> str | None:
    with suppress(OSError):
        return Path(path).read_bytes().decode(errors="surrogateescape")
    return None


def prune() -> None:
    """The oldest go first. The newest stays, however large."""
    room, oldest = KEPT_BYTES, time.time() - KEPT_SECONDS
    with suppress(OSError):
        found = [(each.stat(), each) for each in (state_folder() / "output").iterdir()]
        for about, path in sorted(found, key=lambda each: -each[0].st_mtime):
            if room < 0 or about.st_mtime < oldest:
                path.unlink(missing_ok=True)
            room -= about.st_size


def _bytes(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text.encode(errors="replace")
