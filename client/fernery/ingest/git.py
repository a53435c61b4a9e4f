"""A repository's history, as JSON Lines that the server reads as records."""

import json
import subprocess
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from fernery.errors import FerneryError

_FILES_NAMED = 100
_READ_BYTES = 64 * 1024
# NUL is the one character that no message or file name holds. An empty field starts a commit.
_LOG = ("log", "-z", "--format=%x00%H%x00%aN%x00%aI%x00%B", "--name-only", "--reverse")
_WHATEVER_THE_CONFIG = ("--no-renames", "--no-show-signature", "--no-color", "--encoding=UTF-8")


def head(folder: Path) -> str:
    return _ask(folder, "rev-parse", "--verify", "HEAD")


def folders_to_watch(folder: Path) -> set[Path]:
    own = Path(_ask(folder, "rev-parse", "--absolute-git-dir"))
    return {each for each in (own, own / "logs") if each.is_dir()}


def write_history(folder: Path, file: IO[bytes]) -> None:
    """Of a folder inside a repository, only the commits that touch it."""
    paths = ["."] if _ask(folder, "rev-parse", "--show-prefix") else []
    with TemporaryFile() as log:
        _run(folder, *_LOG, *_WHATEVER_THE_CONFIG, "--root", "HEAD", "--", *paths, output=log)
        log.seek(0)
        fields = _fields(log)
        next(fields, None)
        while commit := list(islice(fields, 4)):
            files = [name.removeprefix("\n") for name in takewhile(bool, fields)]
            file.write(json.dumps(_record(commit, files), ensure_ascii=False).encode() + b"\n")


def _record(commit: list[str], files: list[str]) -> dict[str, Any]:
    hash, author, at, message = commit
    text = message.strip() or f"Commit {hash[:12]}, which has no message."
    return {
        "text": text,
        "title": text.partition("\n")[0].strip(),
        "author": author or None,
        "at": at or None,
        "external_id": hash,
        "kind": "commit",
        "type": "episodic",
        "metadata": {"files": files[:_FILES_NAMED], "files_changed": len(files)},
    }


def _fields(log: IO[bytes]) -> Iterator[str]:
    rest = b""
    while block := log.read(_READ_BYTES):
        *whole, rest = (rest + block).split(b"\0")
        yield from (field.decode(errors="replace") for field in whole)


def _ask(folder: Path, *arguments: str) -> str:
    return _run(folder, *arguments, output=subprocess.PIPE).decode(errors="surrogateescape").strip()


def _run(folder: Path, *arguments: str, output: IO[bytes] | int) -> bytes:
    command = ["git", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, check=False)
    except FileNotFoundError:
        raise FerneryError("Git is not installed, and --git needs it.", "bad_input") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise FerneryError(f"It is not a Git repository with a commit ({said}).", "bad_input")
    return done.stdout
