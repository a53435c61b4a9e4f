"""Which memories carry which files. Changes are made under the lock of the memory's collection."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import QuerySet

from core.arguments import storable
from core.caller import Caller
from core.errors import NotFound
from core.ids import bare_id
from core.uploads import file_name
from memory.files.blobs import erase_unattached, erased_meanwhile
from memory.files.media_types import PICTURES
from memory.images.indexing import request_image_indexing
from memory.models import Attachment, Blob, Memory
from memory.sql import array, fetch

NamedBlob = tuple[Blob, str]

_HOLD = "SELECT id FROM memory_blob WHERE id = ANY(%(ids)s::int8[]) FOR KEY SHARE"
_DETACH = "DELETE FROM memory_attachment WHERE memory_id = ANY(%(ids)s::int8[]) RETURNING blob_id"


def find_attachment(caller: Caller, uid: str) -> Attachment:
    """An attachment of a memory that the caller may read."""
    readable = Attachment.objects.filter(memory__space__in=[each.pk for each in caller.readable])
    if caller.collection is not None:
        readable = readable.filter(memory__collection__name=caller.collection)
    if found := readable.select_related("blob").filter(uid=bare_id(storable(uid))).first():
        return found
    raise no_such_attachment(uid)


def no_such_attachment(uid: str) -> NotFound:
    return NotFound(f"No attachment has the id {uid[:80]!r}. Use one from a memory's attachments.")


def files_of(memory_pk: int) -> list[NamedBlob]:
    return [(each.blob, each.name) for each in _attachments_of(memory_pk)]


def attach(memory_pk: int, files: Sequence[NamedBlob]) -> bool:
    """Add the files that it does not carry under those names. False if there were none.

    Raises `Conflict` if a blob has been erased since it was put: put it again.
    """
    if not files:
        return False
    with transaction.atomic(savepoint=False):
        blobs = _filled(memory_pk, [blob for blob, _ in files])
        pks = {blob.pk for blob in blobs}
        if len(fetch(_HOLD, {"ids": array(pks)})) < len(pks):
            raise erased_meanwhile()
        was_filled = _fill_placeholders(memory_pk, blobs)
        carried = {_identity(*each) for each in files_of(memory_pk)}
        new = {
            _identity(blob, name): Attachment(memory_id=memory_pk, blob=blob, name=file_name(name))
            for blob, (_, name) in zip(blobs, files, strict=True)
            if _identity(blob, name) not in carried
        }
        Attachment.objects.bulk_create(new.values())
        if (new or was_filled) and any(blob.media_type in PICTURES for blob in blobs):
            request_image_indexing(blobs[0].space_id)
    return bool(new) or was_filled


def replace_attachments(memory_pk: int, files: Sequence[NamedBlob]) -> bool:
    """Leave it with just these. One that it had keeps its id. False if nothing changed."""
    added = attach(memory_pk, files)
    wanted = {_identity(*each) for each in files}
    dropped = [
        each for each in _attachments_of(memory_pk) if _identity(each.blob, each.name) not in wanted
    ]
    Attachment.objects.filter(pk__in=[each.pk for each in dropped]).delete()
    _release(each.blob_id for each in dropped)
    return added or bool(dropped)


def detach(memory_pks: Iterable[int]) -> None:
    """For memories that are being erased. Files that no other carries go after the commit."""
    _release(pk for (pk,) in fetch(_DETACH, {"ids": array(memory_pks)}))


def _attachments_of(memory_pk: int) -> QuerySet[Attachment]:
    return Attachment.objects.filter(memory_id=memory_pk).select_related("blob").order_by("pk")


def _identity(blob: Blob, name: str) -> tuple[str, str]:
    return blob.sha256, file_name(name)


def _release(blob_pks: Iterable[int]) -> None:
    if pks := set(blob_pks):
        transaction.on_commit(lambda: erase_unattached(pks), robust=True)


def _beside(memory_pk: int) -> QuerySet[Attachment]:
    """The attachments of its collection: whoever may read the memory may read them all."""
    collection = Memory.objects.filter(pk=memory_pk).values("collection_id")
    return Attachment.objects.filter(memory__collection_id=collection[:1])


def _filled(memory_pk: int, blobs: list[Blob]) -> list[Blob]:
    """With the real file in the place of each placeholder, if the collection has it."""
    filled = []
    for blob in blobs:
        real = Blob.objects.filter(space_id=blob.space_id, sha256=blob.sha256, stored=True)
        found = None if blob.stored else real.first()
        filled.append(found if found and _beside(memory_pk).filter(blob=found).exists() else blob)
    return filled


def _fill_placeholders(memory_pk: int, blobs: list[Blob]) -> bool:
    """Give these bytes to whatever in the collection was waiting for them."""
    real = {blob.sha256: blob for blob in blobs if blob.stored}
    waiting = Blob.objects.filter(space_id=blobs[0].space_id, sha256__in=real, stored=False)
    filled = [
        placeholder.pk
        for placeholder in waiting
        if _beside(memory_pk).filter(blob=placeholder).update(blob=real[placeholder.sha256])
    ]
    _release(filled)
    return bool(filled)
