"""A file's bytes, stored once in a space.

The bytes are written before their row and erased after it, in a folder named by the row's id.
So a row always has its bytes, and erasing never touches the same bytes when they are put again.
"""

import re
from collections.abc import Iterable
from typing import IO

from django.core.files import File
from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from core.errors import Conflict, InvalidArgument, NotFound
from core.uploads import Upload
from memory.files.media_types import HEAD_BYTES, sniff
from memory.files.storage import delete_folder, file_storage
from memory.models import Attachment, Blob
from memory.sql import fetch

BLOBS = "blobs"

_SHA256 = re.compile(r"[0-9a-fA-F]{64}")
_NEXT_ID = "SELECT nextval(pg_get_serial_sequence('memory_blob', 'id'))"


def blob_folder(blob: Blob) -> str:
    return f"{BLOBS}/{blob.space_id}/{blob.pk}"


def blob_name(blob: Blob) -> str:
    return f"{blob_folder(blob)}/{blob.sha256}"


def put_blob(space_id: int, upload: Upload) -> Blob:
    """Best called before the write that attaches it. Left unattached, it is swept up in a day."""
    with transaction.atomic():
        # Touching locks the row, so bytes that are missing were lost, not erased.
        if blob := _touch(space_id, upload.sha256):
            if not file_storage().exists(blob_name(blob)):
                _save(blob, upload)
            return blob
    blob = Blob(
        id=fetch(_NEXT_ID, {})[0][0],
        space_id=space_id,
        sha256=upload.sha256,
        size=upload.size,
        media_type=sniff(upload.rewound().read(HEAD_BYTES)),
    )
    _save(blob, upload)
    try:
        with transaction.atomic():
            blob.save(force_insert=True)
    except IntegrityError:
        erase_bytes(blob)
        if (winner := _touch(space_id, upload.sha256)) is None:
            raise erased_meanwhile() from None
        return winner
    return blob


def placeholder_blob(space_id: int, *, sha256: str, size: int, media_type: str) -> Blob:
    """Stands for bytes that were left out. `attach` fills it, from its own collection only.

    Knowing a hash must not open the bytes, so it never shares their row.
    """
    if not _SHA256.fullmatch(sha256):
        raise InvalidArgument("An attachment's sha256 must be 64 hexadecimal digits.")
    described = {"size": size, "media_type": media_type, "stored": False}
    blob, _ = Blob.objects.update_or_create(
        space_id=space_id,
        sha256=sha256.lower(),
        stored=False,
        defaults={"touched_at": timezone.now()},
        create_defaults=described,
    )
    return blob


def copy_blob(blob: Blob, space_id: int) -> Blob:
    """The same file in another space, with bytes of its own. Lost bytes give a placeholder."""
    try:
        with open_blob(blob) as file:
            return put_blob(space_id, Upload(file))
    except NotFound:
        return placeholder_blob(
            space_id, sha256=blob.sha256, size=blob.size, media_type=blob.media_type
        )


def open_blob(blob: Blob) -> IO[bytes]:
    if not blob.stored:
        raise NotFound("That file was imported without its bytes. Import a bundle that has media.")
    try:
        return file_storage().open(blob_name(blob))
    except FileNotFoundError:
        raise NotFound("That file's bytes are no longer in storage. Attach it again.") from None


def erased_meanwhile() -> Conflict:
    return Conflict("A file was erased just as it was being attached. Try again.")


def erase_unattached(blob_pks: Iterable[int], **also: object) -> None:
    """Erase those that no memory carries, and that pass `also`. Call it outside a transaction."""
    unattached = Blob.objects.exclude(Exists(Attachment.objects.filter(blob=OuterRef("pk"))))
    with transaction.atomic():
        # A locked one is being attached. The rest are looked at again once none can be.
        locked = unattached.filter(pk__in=blob_pks, **also).select_for_update(skip_locked=True)
        erased = list(unattached.filter(pk__in=[blob.pk for blob in locked]))
        Blob.objects.filter(pk__in=[blob.pk for blob in erased]).delete()
    for blob in erased:
        if blob.stored:
            erase_bytes(blob)


def erase_bytes(blob: Blob) -> None:
    delete_folder(blob_folder(blob))


def erase_space_files(space_id: int) -> None:
    """Once the deletion of the space has been committed, its files go too."""
    transaction.on_commit(lambda: delete_folder(f"{BLOBS}/{space_id}"), robust=True)


def _touch(space_id: int, sha256: str) -> Blob | None:
    known = Blob.objects.filter(space_id=space_id, sha256=sha256, stored=True)
    return known.first() if known.update(touched_at=timezone.now()) else None


def _save(blob: Blob, upload: Upload) -> None:
    file_storage().save(blob_name(blob), File(upload.rewound(), blob.sha256))
