"""Bringing the graph up to date with the files."""

import os
import sqlite3
import stat
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from fernery.code.language import Language, language_of
from fernery.code.modules import module_of, parts_of
from fernery.code.parsing import parse

FILE_BYTES = 1024**2
FILES = 100_000

_NOT_OURS = {"node_modules", "vendor", "site-packages", "__pycache__", "target", "dist"}
_LONGEST_LINE = 5_000
_COMMITTED_TOGETHER = 200


def source_files(root: Path) -> list[str]:
    """What Git tracks or would track; without Git, all but hidden and installed folders."""
    listed = None
    with suppress(OSError):
        # A repository's own settings must not make a listing run a program.
        asked = ["git", "-c", "core.fsmonitor=", "ls-files", "-z", "-co", "--exclude-standard"]
        ran = subprocess.run(asked, cwd=root, capture_output=True)
        listed = None if ran.returncode else os.fsdecode(ran.stdout).split("\0")
    if listed is None:
        listed = []
        for folder, folders, names in os.walk(root):
            folders[:] = [each for each in folders if each[0] != "." and each not in _NOT_OURS]
            listed += [Path(folder, name).relative_to(root).as_posix() for name in names]
    wanted = (p for p in listed if language_of(p) and "node_modules/" not in p and p.isprintable())
    return sorted(set(wanted))[:FILES]


def refresh(database: sqlite3.Connection, root: Path) -> int:
    """Reads the files that have changed, and says how many there were."""
    known = dict(database.execute("SELECT path, stamp FROM file"))
    stamps = {path: _stamp(f"{root}/{path}") for path in source_files(root)}
    changed = sorted(path for path in known | stamps if known.get(path) != stamps.get(path))
    for first in range(0, len(changed), _COMMITTED_TOGETHER):
        batch = changed[first : first + _COMMITTED_TOGETHER]
        update(database, root, batch, gone={path for path in batch if path not in stamps})
    return len(changed)


def update(
    database: sqlite3.Connection, root: Path, paths: Iterable[str], *, gone: Iterable[str] = ()
) -> None:
    with database:
        for path in paths:
            database.execute("DELETE FROM file WHERE path = ?", [path])
            stamp, language = _stamp(f"{root}/{path}"), language_of(path)
            if stamp and language and path not in gone:
                with suppress(OSError):
                    _add(database, path, stamp, (root / path).read_bytes(), language)


def _stamp(path: str) -> str | None:
    """None for what is missing, too large, or a link, which may lead out of the repository."""
    with suppress(OSError):
        about = os.lstat(path)
        if stat.S_ISREG(about.st_mode) and about.st_size <= FILE_BYTES:
            return f"{about.st_size} {about.st_mtime_ns} {about.st_ctime_ns}"
    return None


def _add(
    database: sqlite3.Connection, path: str, stamp: str, source: bytes, language: Language
) -> None:
    is_minified = len(source) > _LONGEST_LINE * (source.count(b"\n") + source.count(b"\r") + 1)
    parsed = parse(b"" if is_minified else source, language)
    module, folder = module_of(path, language), path.rpartition("/")[0]
    about = [path, stamp, parsed.lines, language.family, folder, module]
    tails = [each.rpartition("/")[2] for each in (module, folder)]
    file = database.execute(
        "INSERT INTO file VALUES (NULL,?,?,?,?,?,?,?,?)", about + tails
    ).lastrowid
    ids = {}
    for each in parsed.definitions:
        kind = "method" if each.kind == "function" and each.is_method else each.kind
        row = [file, each.name, each.owner, kind, each.line, each.last_line, each.signature]
        ids[id(each)] = database.execute(
            "INSERT INTO symbol VALUES (NULL,?,?,?,?,?,?,?,?,?)",
            [*row, each.digest, " ".join(each.bases)],
        ).lastrowid
    database.executemany(
        "INSERT INTO call VALUES (?,?,?,?,?,?)",
        [(file, ids.get(id(c.caller)), c.name, c.receiver, c.line, c.column) for c in parsed.calls],
    )
    database.executemany(
        "INSERT INTO import VALUES (?,?,?,?,?,?)",
        [(file, *i, "".join(parts_of(i.module, path, language)[1][-1:])) for i in parsed.imports],
    )
