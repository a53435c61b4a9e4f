"""Erasing what a crash, a rollback or an outage of the storage left behind."""

from datetime import datetime, timedelta

from django.utils import timezone

from memory.files.blobs import BLOBS, erase_unattached
from memory.files.storage import DRAFTS, delete_folder, file_storage, list_folder
from memory.models import Blob, Space

GRACE = timedelta(days=1)
"""Anything younger may belong to a write or a job that is still under way."""
_AT_ONCE = 1000


def sweep_files() -> None:
    long_ago = timezone.now() - GRACE
    unattached = Blob.objects.filter(attachments=None, touched_at__lt=long_ago)
    pks = list(unattached.values_list("pk", flat=True))
    for first in range(0, len(pks), _AT_ONCE):
        erase_unattached(pks[first : first + _AT_ONCE], touched_at__lt=long_ago)
    for space_id in _numbered(BLOBS):
        folder = f"{BLOBS}/{space_id}"
        known = Blob.objects.filter(space_id=space_id).values_list("pk", flat=True)
        for pk in _numbered(folder) - set(known):
            if _drop_older(f"{folder}/{pk}", long_ago):
                delete_folder(f"{folder}/{pk}")
        if not Space.objects.filter(pk=space_id).exists() and not _numbered(folder):
            delete_folder(folder)
    _drop_older(DRAFTS, long_ago)


def _numbered(folder: str) -> set[int]:
    return {int(name) for name in list_folder(folder)[0] if name.isdecimal()}


def _drop_older(folder: str, moment: datetime) -> bool:
    """True if that emptied the folder."""
    storage = file_storage()
    names = [f"{folder}/{name}" for name in list_folder(folder)[1]]
    try:
        old = [name for name in names if storage.get_modified_time(name) < moment]
    except FileNotFoundError:
        return False
    for name in old:
        storage.delete(name)
    return bool(old) and old == names
