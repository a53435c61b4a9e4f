"""One transaction's worth of changes to a source."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from tempfile import TemporaryFile

from django.utils import timezone

from core.errors import Conflict
from core.uploads import Upload
from memory import sql
from memory.files.attachments import NamedBlob, attach, replace_attachments
from memory.files.blobs import put_blob
from memory.index.rows import add_speakers, count_up
from memory.index.upkeep import index_state, labels_of, request_upkeep
from memory.ingest.batches import Batch, Change, given_values
from memory.ingest.identity import hashed
from memory.jobs.turn import Lost, Turn
from memory.models import Blob, Collection, Evidence, Source, Status
from memory.readers.spool import ATTACHED, PackedFile
from memory.writing import bulk, store
from memory.writing.drafts import Draft
from memory.writing.session import Write
from memory.writing.updating import apply_update

_COPIED_BYTES = 1 << 20
_RECORD_PIECES = """
INSERT INTO memory_piece (source_id, memory_id, identity, digest, part, scope)
SELECT %(source)s, * FROM unnest(
    %(memories)s::int8[], %(identities)s::uuid[], %(digests)s::uuid[], %(parts)s::uuid[],
    %(scopes)s::uuid[]
) ON CONFLICT (source_id, identity) DO UPDATE SET
    memory_id = excluded.memory_id, digest = excluded.digest, part = excluded.part,
    scope = excluded.scope
"""


@dataclass(slots=True)
class Transaction:
    """New rows are written first, with no lock, since nobody else can see them yet. The collection
    is locked only for the end, so other writes go on however long the beginning takes."""

    turn: Turn
    source: Source
    added: int = 0
    updated: int = 0
    _written: Counter[str] = field(default_factory=Counter)
    _authors: set[str | None] = field(default_factory=set)
    _blobs: dict[str, Blob] = field(default_factory=dict)
    _attaching: list[tuple[int, list[PackedFile]]] = field(default_factory=list)

    def insert(self, batch: Batch) -> None:
        if not (new := [change for change in batch.changes if not change.stored]):
            return
        for change, pk in zip(new, store.reserve_ids(len(new)), strict=True):
            change.memory.id = pk
            self._authors.add(change.memory.author)
            if change.row["attachments"]:
                self._attaching.append((pk, change.row["attachments"]))
        write = self._write(batch)
        bulk.insert_all(write, [change.memory for change in new])
        self._written += labels_of(batch.indexer.flush(tally=False))
        self._record(new)
        self.added += len(new)
        for warning in write.warnings:
            self.turn.warn(warning)

    def lock(self) -> None:
        collection, space_id = self.source.collection_id, self.turn.job.space_id
        if not Collection.objects.filter(pk=collection).select_for_update(no_key=True):
            raise Lost
        if self.added:
            count_up(collection, self.added, self._written.total())
            add_speakers(space_id, [(collection, author) for author in self._authors])
            request_upkeep(space_id, index_state(space_id), self._written)
        for pk, files in self._attaching:
            attach(pk, self._named(files))

    def update(self, batch: Batch) -> None:
        """After `lock`."""
        if not (changes := {each.stored: each for each in batch.changes if each.stored}):
            return
        write = self._write(batch)
        memories = store.load_by_ids(changes)
        if [memory.status for memory in memories] != [Status.CURRENT] * len(changes):
            raise Conflict("A memory of this source was changed meanwhile. Try again.")
        for memory in memories:
            row = changes[memory.pk].row
            values = given_values(row)
            # The owner's own wording outlasts a change of page or of tags.
            if row["by_text"] or memory.evidence == Evidence.MANUAL:
                del values["text"], values["title"], values["evidence"]
            apply_update(write, memory, Draft(values))
            if row["attachments"]:
                replace_attachments(memory.pk, self._named(row["attachments"]))
        write.flush()
        self._record(changes.values())
        self.updated += len(changes)

    def _write(self, batch: Batch) -> Write:
        return Write(batch.indexer, {}, timezone.now())

    def _record(self, changes: Iterable[Change]) -> None:
        changes = list(changes)

        def column(name: str) -> str:
            values = (each.row.get(name) for each in changes)
            return sql.array(hashed(value) if value else "NULL" for value in values)

        params = {
            "source": self.source.pk,
            "memories": sql.array(each.stored or each.memory.pk for each in changes),
            "identities": sql.array(each.identity for each in changes),
            "digests": sql.array(each.digest for each in changes),
            "parts": column("part"),
            "scopes": column("scope"),
        }
        sql.fetch(_RECORD_PIECES, params)

    def keep_files(self, batch: Batch) -> None:
        """Put a batch's attachments in storage. That can be slow, so it comes before `lock`."""
        for file in (each for change in batch.changes for each in change.row["attachments"]):
            if file["sha256"] not in self._blobs:
                with self.turn.fetch(ATTACHED).open("rb") as packed, TemporaryFile() as alone:
                    packed.seek(file["offset"])
                    for first in range(0, file["size"], _COPIED_BYTES):
                        alone.write(packed.read(min(_COPIED_BYTES, file["size"] - first)))
                    self._blobs[file["sha256"]] = put_blob(self.turn.job.space_id, Upload(alone))

    def _named(self, files: list[PackedFile]) -> list[NamedBlob]:
        return [(self._blobs[file["sha256"]], file["name"]) for file in files]
