"""The graph's rows. Each belongs to one file, so a change to a file touches no other's."""

import sqlite3
from pathlib import Path
from typing import NamedTuple

VERSION = 1
"""The graph is made again whenever this differs."""

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS file (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, lines INT, family TEXT,
    folder TEXT, module TEXT, tail TEXT, folder_tail TEXT
);
CREATE TABLE IF NOT EXISTS symbol (
    id INTEGER PRIMARY KEY, file INT REFERENCES file ON DELETE CASCADE, name TEXT, owner TEXT,
    kind TEXT, line INT, last_line INT, signature TEXT, digest TEXT, bases TEXT
);
CREATE TABLE IF NOT EXISTS call (
    file INT REFERENCES file ON DELETE CASCADE, caller INT, name TEXT, receiver TEXT, line INT,
    col INT
);
CREATE TABLE IF NOT EXISTS import (
    file INT REFERENCES file ON DELETE CASCADE, module TEXT, member TEXT, alias TEXT, line INT,
    tail TEXT
);
CREATE INDEX IF NOT EXISTS file_tail ON file (tail);
CREATE INDEX IF NOT EXISTS file_folder ON file (folder);
CREATE INDEX IF NOT EXISTS file_folder_tail ON file (folder_tail);
CREATE INDEX IF NOT EXISTS symbol_file ON symbol (file);
CREATE INDEX IF NOT EXISTS symbol_name ON symbol (name);
CREATE INDEX IF NOT EXISTS call_file ON call (file, caller);
CREATE INDEX IF NOT EXISTS call_name ON call (name);
CREATE INDEX IF NOT EXISTS import_file ON import (file);
CREATE INDEX IF NOT EXISTS import_tail ON import (tail);
CREATE INDEX IF NOT EXISTS import_member ON import (member);
PRAGMA user_version = {VERSION};
"""


class File(NamedTuple):
    id: int
    path: str
    stamp: str
    lines: int
    family: str
    folder: str
    module: str
    """Its path without the extension; for an index file, its folder."""
    tail: str
    folder_tail: str


class Symbol(NamedTuple):
    id: int
    file: int
    name: str
    owner: str
    kind: str
    """`class`, `method` or `function`."""
    line: int
    last_line: int
    signature: str
    digest: str
    bases: str

    @property
    def qualified(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


class Call(NamedTuple):
    file: int
    caller: int | None
    name: str
    receiver: str
    line: int
    column: int


class Import(NamedTuple):
    file: int
    module: str
    member: str
    alias: str
    line: int
    tail: str


def open_for_writing(path: Path) -> sqlite3.Connection:
    """One that is damaged, or of another version, is thrown away: all of it can be made again."""
    path.parent.mkdir(exist_ok=True)
    for is_last in (False, True):
        database = sqlite3.connect(path, timeout=120, check_same_thread=False)
        try:
            [(version,)] = database.execute("PRAGMA user_version")
            if version in (0, VERSION):
                database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;")
                database.executescript("PRAGMA foreign_keys = ON;" + _SCHEMA * (not version))
                return database
        except sqlite3.DatabaseError as error:
            if is_last or isinstance(error, sqlite3.OperationalError):
                raise
        database.close()
        for each in path.parent.glob(f"{path.name}*"):
            each.unlink()
    raise sqlite3.DatabaseError(f"{path} cannot be made again.")


def open_for_reading(path: Path) -> sqlite3.Connection | None:
    """None until it has been built."""
    if not path.exists():
        return None
    database = sqlite3.connect(path, timeout=0.1)
    return database if database.execute("PRAGMA user_version").fetchone() == (VERSION,) else None
