"""A checked bundle, and what is to become of each item, in an SQLite file that the job keeps.

It holds what would not fit in memory, and lets any worker carry the import on.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from memory.bundles.items import SECTIONS, DecisionItem, MemoryItem

_BATCH_ITEMS = 200
_BATCH_BYTES = 1024 * 1024
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS item (turn INTEGER PRIMARY KEY, section, handle, body);
CREATE INDEX IF NOT EXISTS item_in_turn ON item (section);
CREATE INDEX IF NOT EXISTS item_by_handle ON item (section, handle) WHERE handle IS NOT NULL;
CREATE TABLE IF NOT EXISTS file (sha256 PRIMARY KEY, data);
CREATE TABLE IF NOT EXISTS fate (section, ref, uid, kind, collection, PRIMARY KEY (section, ref));
CREATE TABLE IF NOT EXISTS lineage (ref PRIMARY KEY, lineage);
CREATE TABLE IF NOT EXISTS thread (name PRIMARY KEY, collection, source, thread, length, shift);
"""


class Kind(StrEnum):
    NEW = "new"
    KNOWN = "known"
    """The space has this very item, from an earlier import or because the bundle came from it."""
    COPY = "copy"
    """The space has a current memory that says the same."""


class Fate(NamedTuple):
    uid: str
    kind: str
    collection: str


class Plan:
    def __init__(self, path: Path, *, space_id: int, collection: str | None) -> None:
        self.space_id = space_id
        self.collection = collection
        """If set, everything goes into this one."""
        self._database = sqlite3.connect(path)
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.commit()
        self._database.close()

    def run(self, statement: str, *values: Any) -> sqlite3.Cursor:
        return self._database.execute(statement, values)

    def value(self, statement: str, *values: Any) -> Any:
        """The first value that a query gives, or None."""
        return (self.run(statement, *values).fetchone() or (None,))[0]

    def target(self, collection: str) -> str:
        """Where the items of one of the bundle's collections go."""
        return self.collection or collection

    def count(self, section: str) -> int:
        return self.value("SELECT count(*) FROM item WHERE section = ?", section)

    def batches(self, section: str, after: int = 0) -> Iterator[tuple[int, list[Any]]]:
        """A section's items in order, each batch with the `after` that continues past it."""
        batch, size = [], 0
        query = "SELECT turn, body FROM item WHERE section = ? AND turn > ? ORDER BY turn"
        for turn, body in self.run(query, section, after):
            batch.append(_load(section, body))
            size += len(body)
            if len(batch) == _BATCH_ITEMS or size > _BATCH_BYTES:
                yield turn, batch
                batch, size = [], 0
        if batch:
            yield turn, batch

    def find(self, section: str, handle: object) -> list[Any]:
        query = "SELECT body FROM item WHERE section = ? AND handle = ? ORDER BY turn"
        return [_load(section, body) for (body,) in self.run(query, section, str(handle))]

    def decide(self, section: str, item: MemoryItem | DecisionItem, uid: str, kind: Kind) -> None:
        values = (section, item.ref, uid, kind.value, self.target(item.collection))
        self.run("INSERT INTO fate VALUES (?, ?, ?, ?, ?)", *values)

    def fate(self, section: str, ref: int) -> Fate:
        query = "SELECT uid, kind, collection FROM fate WHERE section = ? AND ref = ?"
        return Fate(*self.run(query, section, ref).fetchone())

    def collections(self, section: str, refs: Iterable[int | None]) -> set[str]:
        return {self.fate(section, ref).collection for ref in refs if ref}


def _load(section: str, body: bytes) -> Any:
    return SECTIONS[section].model_validate(orjson.loads(body))
