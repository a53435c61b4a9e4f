"""What a command line names: files, the files in folders, histories, links and stdin."""

import os
import re
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Literal

from fernery.errors import FerneryError
from fernery.ingest import git
from fernery.ingest.binaries import is_binary
from fernery.ingest.ignoring import Ignored

_LINK = re.compile(r"https?://", re.IGNORECASE)
_CLUTTER = {"__MACOSX", "desktop.ini", "Thumbs.db"}


@dataclass(frozen=True)
class Input:
    kind: Literal["file", "history", "link", "stream"]
    place: str
    """An absolute path, a URL, or - for stdin."""
    version: object = None
    """Differs when the content may."""

    @property
    def source(self) -> str:
        # A name that is not UTF-8 cannot be sent as it is.
        name = os.fsencode(self.place).decode(errors="backslashreplace")
        return f"{name}#commits" if self.kind == "history" else name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.kind == "file":
            with Path(self.place).open("rb") as file:
                yield file
            return
        with TemporaryFile() as copy:
            if self.kind == "history":
                git.write_history(Path(self.place), copy)
            elif self.place == "-":
                shutil.copyfileobj(sys.stdin.buffer, copy)
            else:
                with Path(self.place).open("rb") as pipe:
                    shutil.copyfileobj(pipe, copy)
            copy.seek(0)
            yield copy


@dataclass
class Survey:
    inputs: dict[str, Input] = field(default_factory=dict)
    """By place."""
    failures: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    """Why, by place: "binary", "empty" or "a link"."""
    folders: set[Path] = field(default_factory=set)
    """Where a change to any of this would show."""

    def add(self, found: Input) -> None:
        self.inputs[found.place] = found

    @contextmanager
    def attempt(self, place: Path) -> Iterator[None]:
        try:
            yield
        except (OSError, FerneryError) as error:
            self.failures[str(place)] = explain(error)


def explain(error: OSError | FerneryError) -> str:
    return error.message if isinstance(error, FerneryError) else f"{error.strerror or error}."


def is_link(target: str) -> bool:
    return bool(_LINK.match(target))


def absolute(target: str) -> Path:
    """Links in the folders above are resolved, so a file has one source however it is reached."""
    path = Path(target)
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def survey(targets: Iterable[str], *, history: bool = False) -> Survey:
    found = Survey()
    for target in targets:
        if target == "-" or is_link(target):
            found.add(Input("stream" if target == "-" else "link", target))
            continue
        with found.attempt(Path(target)):
            path = absolute(target)
            if history:
                found.add(Input("history", str(path), git.head(path)))
                found.folders |= git.folders_to_watch(path)
            elif path.is_dir():
                _walk(path, found)
            else:
                found.folders |= {path.parent, Path(os.path.realpath(path)).parent}
                about = path.stat()
                is_file = stat.S_ISREG(about.st_mode)
                found.add(_file(path, about) if is_file else Input("stream", target))
    return found


def _walk(root: Path, found: Survey) -> None:
    waiting = [(root, Ignored.above(root))]
    while waiting:
        folder, inherited = waiting.pop()
        with found.attempt(folder):
            paths = sorted(folder.iterdir())
            found.folders.add(folder)
            ignored = inherited.inside(folder)
            for path in paths:
                # Office leaves "~$" files beside the documents that it has open.
                if path.name.startswith((".", "~$")) or path.name in _CLUTTER:
                    continue
                with found.attempt(path):
                    about = path.lstat()
                    is_folder = stat.S_ISDIR(about.st_mode)
                    if ignored.has(path, is_folder=is_folder):
                        continue
                    if is_folder:
                        waiting.append((path, ignored))
                    elif reason := _reason_to_skip(path, about):
                        found.skipped[str(path)] = reason
                    else:
                        found.add(_file(path, about))


def _reason_to_skip(path: Path, about: os.stat_result) -> str | None:
    # A link may loop, or lead out of the folder to something that was never meant to be sent.
    if stat.S_ISLNK(about.st_mode):
        return "a link"
    if not stat.S_ISREG(about.st_mode) or is_binary(path):
        return "binary"
    return None if about.st_size else "empty"


def _file(path: Path, about: os.stat_result) -> Input:
    return Input("file", str(path), (about.st_ino, about.st_size, about.st_mtime_ns))
