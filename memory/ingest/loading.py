"""Bringing a source's memories into line with the records that were read.

A new source is stored batch by batch, and can be asked about while it loads. One that already has
memories changes in a single transaction, once everything new has been embedded.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from typing import Any

import orjson
from django.db import transaction

from core.errors import InvalidArgument
from memory import sql
from memory.index.analysis import Vectors
from memory.ingest.applying import Transaction
from memory.ingest.batches import Batch, chosen_rows, compared, prepared
from memory.ingest.identity import hashed
from memory.jobs.turn import Turn
from memory.models import Memory, Piece, Source, Staged
from memory.readers.spool import RECORDS
from memory.writing import room
from memory.writing.deleting import erase_memories

READING_SHARE = 0.15
_EMBEDDED_SHARE = 0.85
_IDS_REPORTED = 10
_ERASED_AT_ONCE = 2000


def load(turn: Turn, source: Source, values: Mapping[str, Any]) -> None:
    """`values` are saved to the source's row with the last of its memories."""
    state = turn.job.state
    if "offset" not in state:
        if turn.job.options.get("threads") and not next(chosen_rows(turn), None):
            raise InvalidArgument("threads names no conversation of this file. See its preview.")
        is_new = not source.pieces.exists()
        room.expect(turn.job.space_id, lambda: _growth(turn, source, is_new))
        state |= {"offset": 0, "is_new": is_new}
    size = turn.fetch(RECORDS).stat().st_size
    last = 1 if state["is_new"] else _EMBEDDED_SHARE
    turn.advance("storing", READING_SHARE)
    for batch in prepared(source, compared(turn, source, state["offset"])):
        (_store if state["is_new"] else _stage)(turn, source, batch)
        turn.advance("storing", READING_SHARE + (last - READING_SHARE) * batch.stop / size)
        if batch.stop < size:
            turn.give_way()
    _conclude(turn, source, values)


def take_back(turn: Turn) -> None:
    """Leave the source as it was before the job."""
    job = turn.job
    job.refresh_from_db(fields=["state"])
    if job.source and job.state.get("is_new"):
        while pieces := list(job.source.pieces.values_list("pk", flat=True)[:_ERASED_AT_ONCE]):
            with transaction.atomic():
                _erase(job.source, pieces)
                turn.save()
    job.staged.all().delete()
    job.state = {name: each for name, each in job.state.items() if name not in ("offset", "is_new")}
    job.added = job.updated = job.removed = job.unchanged = 0
    turn.save()


def first_ids(source: Source) -> list[str]:
    pks = source.pieces.exclude(memory=None).order_by("memory").values("memory")[:_IDS_REPORTED]
    return list(Memory.objects.filter(pk__in=pks).order_by("pk").values_list("uid", flat=True))


def _growth(turn: Turn, source: Source, is_new: bool) -> int:
    new = sum(not each.stored for batch in compared(turn, source, 0) for each in batch.changes)
    return new if is_new else new - len(_pieces_gone(turn, source))


def _store(turn: Turn, source: Source, batch: Batch) -> None:
    change = Transaction(turn, source)
    change.keep_files(batch)
    with sql.writing():
        change.insert(batch)
        change.lock()
        change.update(batch)
        _count(turn, change)
        _pass(turn, batch)
        room.admit(turn.job.space_id, change.added)


@transaction.atomic
def _stage(turn: Turn, source: Source, batch: Batch) -> None:
    if batch.changes:
        Transaction(turn, source).keep_files(batch)
        Staged.objects.create(job=turn.job, first=batch.start, vectors=_pack(batch.indexer.vectors))
    _pass(turn, batch)


def _pass(turn: Turn, batch: Batch) -> None:
    turn.job.unchanged += batch.unchanged
    turn.job.state["offset"] = batch.stop
    turn.save()


def _conclude(turn: Turn, source: Source, values: Mapping[str, Any]) -> None:
    job, change = turn.job, Transaction(turn, source)
    staged = list(job.staged.order_by("first").values_list("pk", flat=True))
    gone = [] if job.state["is_new"] else _pieces_gone(turn, source)
    updating = []
    with sql.writing():
        for done, batch in enumerate(prepared(source, _unstaged(turn, source, staged))):
            turn.advance("applying", _EMBEDDED_SHARE + (1 - _EMBEDDED_SHARE) * done / len(staged))
            change.keep_files(batch)
            change.insert(batch)
            if any(each.stored for each in batch.changes):
                updating.append(staged[done])
        change.lock()
        for batch in prepared(source, _unstaged(turn, source, updating)):
            change.update(batch)
        with sql.free_plans():
            for first in range(0, len(gone), _ERASED_AT_ONCE):
                job.removed += _erase(source, gone[first : first + _ERASED_AT_ONCE])
        # What a poll left erased comes back when the owner asks for the source again.
        spared = {"digest": ""} if source.pieces.filter(memory=None).exists() else {}
        Source.objects.filter(pk=source.pk).update(**{**values, **spared})
        turn.check()
        _count(turn, change)
        job.state["loaded"] = True
        turn.save()
        room.admit(job.space_id, change.added - job.removed)


def _count(turn: Turn, change: Transaction) -> None:
    turn.job.added += change.added
    turn.job.updated += change.updated


def _unstaged(turn: Turn, source: Source, pks: list[int]) -> Iterator[Batch]:
    """Compared afresh, since the owner may have edited or erased memories meanwhile."""
    for pk in pks:
        staged = Staged.objects.get(pk=pk)
        batch = next(compared(turn, source, staged.first))
        batch.embedded = _unpack(bytes(staged.vectors))
        yield batch


def _pieces_gone(turn: Turn, source: Source) -> list[int]:
    names, scopes = set(), set()
    for row, _ in chosen_rows(turn):
        names.add(hashed(row["fields"]["external_id"]).int)
        scopes.add(row["scope"])
    covered = {hashed(scope) if scope else None for scope in scopes}
    if "threads" not in turn.job.options:
        covered.add(None)
    else:
        covered.discard(None)
    failed = set(turn.job.state["read"]["failed_parts"])
    unread = {hashed(part) for part in failed | _parts_inside(source, failed)}
    pieces = source.pieces.values_list("pk", "identity", "scope", "part").iterator()
    return [
        pk
        for pk, identity, scope, part in pieces
        if identity.int not in names and scope in covered and part not in unread
    ]


def _parts_inside(source: Source, parts: set[str]) -> set[str]:
    """The files that were read from within these, when they were archives or mails."""
    if not parts:
        return set()
    names = source.pieces.exclude(part=None).values_list("memory__metadata__file", flat=True)
    return {
        name
        for name in map(str, names.distinct())
        if any(name[:at] in parts for at, char in enumerate(name) if char == "/")
    }


def _erase(source: Source, pks: list[int]) -> int:
    """A memory that its owner has moved elsewhere is no longer the source's to erase."""
    pieces = Piece.objects.filter(pk__in=pks)
    held = Memory.objects.filter(pk__in=list(pieces.values_list("memory", flat=True)))
    own = held.filter(collection=source.collection_id, source=source.name)
    count = own.count()
    erase_memories(own)
    pieces.delete()
    return count


def _pack(vectors: Mapping[str, Vectors]) -> bytes:
    return orjson.dumps(
        [
            [text, each.label, each.bits, *(b64encode(raw).decode() for raw in each[2:])]
            for text, each in vectors.items()
        ]
    )


def _unpack(packed: bytes) -> dict[str, Vectors]:
    return {
        text: Vectors(label, bits, *map(b64decode, raw))
        for text, label, bits, *raw in orjson.loads(packed)
    }
