"""Files on their way to the server."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, cast

from fernery.errors import FerneryError, InvalidArgument

Progress = Callable[[int, int], None]
"""Given the bytes sent so far, and the whole size. It starts again with each attempt."""


def watched(file: IO[bytes], progress: Progress | None) -> IO[bytes]:
    """A stream that cannot be rewound is refused: a retry would send only what was left of it."""
    try:
        file.seek(0)
    except OSError:
        raise InvalidArgument("Upload a file that can seek, and not a pipe or a stream.") from None
    return cast(IO[bytes], _Watched(file, progress)) if progress else file


def named_for(path: Path, arguments: dict[str, Any]) -> dict[str, Any]:
    """As `fernery ingest` names it, so that a file sent either way is one source."""
    return {"filename": path.name, "source": str(path.absolute())} | arguments


class _Watched:
    """A file that reports each read. It ends where it ended at first, though it may grow."""

    def __init__(self, file: IO[bytes], progress: Progress) -> None:
        self._file = file
        self._size = file.seek(0, io.SEEK_END)
        self._progress = progress
        self.tell = file.tell

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(self._size if whence == io.SEEK_END else offset)

    def read(self, size: int) -> bytes:
        self._progress(position := self._file.tell(), self._size)
        block = self._file.read(min(size, self._size - position))
        if not block and position < self._size:
            raise FerneryError("It changed while it was being sent. Send it again.", "bad_input")
        return block
