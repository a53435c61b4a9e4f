"""Comparing a file's records with what its source holds, and embedding those that differ."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from core import limits
from core.ids import new_id
from memory import sql
from memory.index.analysis import Vectors
from memory.index.indexer import Indexer
from memory.ingest.identity import hashed
from memory.ingest.preview import LOOSE
from memory.jobs.turn import Turn
from memory.models import Memory, Source
from memory.readers.spool import RECORDS, Row, read_rows
from memory.writing import bulk
from memory.writing.drafts import Draft, values_for_new
from memory.writing.identity import external_key, fingerprint

BATCH_ROWS = 200
BATCH_BYTES = 100_000
# While one batch is analysed under the interpreter's lock, the other keeps the embedder busy.
_AHEAD = 2

_KNOWN = """
SELECT p.digest, p.memory_id, m.id
FROM unnest(%(identities)s::uuid[], %(keys)s::uuid[])
    WITH ORDINALITY AS given(identity, key, place)
LEFT JOIN LATERAL (
    SELECT * FROM memory_piece WHERE source_id = %(source)s AND identity = given.identity OFFSET 0
) AS p ON true
LEFT JOIN LATERAL (
    SELECT id FROM memory_memory
    WHERE collection_id = %(collection)s AND external_key = given.key AND status = 'current'
    OFFSET 0
) AS m ON true ORDER BY given.place
"""


@dataclass(slots=True)
class Change:
    row: Row
    identity: UUID
    digest: UUID
    stored: int | None
    """The memory that it updates."""
    memory: Memory = field(init=False)
    """As it would be if it were new."""


@dataclass(slots=True)
class Batch:
    start: int
    stop: int
    """Offsets in the file of records."""
    changes: list[Change]
    unchanged: int
    indexer: Indexer = field(init=False)
    embedded: Mapping[str, Vectors] | None = None


def chosen_rows(turn: Turn, start: int = 0) -> Iterator[tuple[Row, int]]:
    """The rows that the job was asked for, with the title, tags and metadata that it was given."""
    options = turn.job.options
    threads = set(options.get("threads", ()))
    for row, stop in read_rows(turn.fetch(RECORDS), start):
        fields = row["fields"]
        if not threads or (fields["thread"] or LOOSE) in threads:
            fields["title"] = _title(options.get("title"), fields["title"])
            tags = dict.fromkeys([*options.get("tags", ()), *fields["tags"]])
            fields["tags"] = list(tags)[: limits.TAGS]
            fields["metadata"] |= options.get("metadata", {})
            yield row, stop


def compared(turn: Turn, source: Source, start: int) -> Iterator[Batch]:
    rows: list[Row] = []
    for row, stop in chosen_rows(turn, start):
        rows.append(row)
        if len(rows) >= BATCH_ROWS or stop - start >= BATCH_BYTES:
            yield Batch(start, stop, *_compare(turn, source, rows))
            rows, start = [], stop
    if rows:
        yield Batch(start, stop, *_compare(turn, source, rows))


def prepared(source: Source, batches: Iterable[Batch]) -> Iterator[Batch]:
    """Each batch with its memories and their index, made while the one before is being stored."""
    space_id = source.collection.space_id
    waiting: deque[Future[Batch]] = deque()
    with ThreadPoolExecutor(_AHEAD, "prepare") as pool:
        for batch in batches:
            waiting.append(pool.submit(_prepare, space_id, source, batch))
            if len(waiting) > _AHEAD:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def given_values(row: Row) -> dict[str, Any]:
    values = dict(row["fields"])
    if at := values.pop("at"):
        values["at"] = datetime.fromisoformat(at)
        # A file dated ahead is still to be found today.
        values["valid_from"] = min(values["at"], timezone.now())
    return values


def _title(given: str | None, own: str | None) -> str | None:
    if not given or not own or own.startswith(given):
        return own or given
    return f"{given} › {own}"[: limits.LONG_NAME_CHARS]


def _compare(turn: Turn, source: Source, rows: list[Row]) -> tuple[list[Change], int]:
    names = [row["fields"]["external_id"] for row in rows]
    identities = [hashed(name) for name in names]
    params = {
        "source": source.pk,
        "collection": source.collection_id,
        "identities": sql.array(identities),
        "keys": sql.array(external_key(source.name, name) for name in names),
    }
    with sql.snapshot():
        known = sql.fetch(_KNOWN, params)
    changes = []
    for row, identity, (was, held, current) in zip(rows, identities, known, strict=True):
        files = [(each["name"], each["sha256"]) for each in row["attachments"]]
        digest = hashed([row["fields"], files, row["part"], row["scope"]])
        stays_erased = was and not held and turn.job.options.get("automatic")
        if not ((held and was == digest) or stays_erased):
            changes.append(Change(row, identity, digest, current))
    return changes, len(rows) - len(changes)


def _prepare(space_id: int, source: Source, batch: Batch) -> Batch:
    now = timezone.now()
    for change in batch.changes:
        uid = new_id()
        memory = change.memory = Memory(
            uid=uid,
            lineage=uid,
            space_id=space_id,
            collection_id=source.collection_id,
            source=source.name,
            recorded_at=now,
            revised_at=now,
            **values_for_new(Draft(given_values(change.row)), now),
        )
        memory.fingerprint = fingerprint(memory)
        memory.external_key = external_key(memory.source, memory.external_id)
    # A passage that has only moved to another page keeps its vectors.
    fresh = [each.memory for each in batch.changes if not (each.stored and each.row["by_text"])]
    batch.indexer = bulk.prepare(space_id, fresh, known=batch.embedded)
    return batch
