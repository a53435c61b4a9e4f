"""Deleting an account, part two. Each step commits, and any worker can take the next."""

import logging

from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import CharField, Exists, F, OuterRef
from django.db.models.functions import Cast

from accounts.models import User
from accounts.privacy.closing import stop_work
from accounts.privacy.models import Deletion
from core import hooks
from core.errors import FerneryError, trace
from memory.files.blobs import BLOBS
from memory.files.storage import delete_folder, file_storage
from memory.models import Collection
from memory.writing.deleting import erase_collection

logger = logging.getLogger(__name__)

ERASED = "(erased)"


def erase_closed_accounts() -> None:
    for pk in list(Deletion.objects.order_by("failures", "pk").values_list("pk", flat=True)):
        finish(pk)


def finish(deletion_pk: int) -> bool:
    """False if something is left: another worker is at it, or beat will try again."""
    row = Deletion.objects.filter(pk=deletion_pk)
    try:
        while step(deletion_pk):
            pass
    except Exception as error:
        logger.error("Deletion %s broke off.\n%s", deletion_pk, trace(error))
        cause = error.message if isinstance(error, FerneryError) else type(error).__name__
        row.update(failures=F("failures") + 1, error=cause)
    return not row.exists()


@transaction.atomic
def step(deletion_pk: int) -> bool:
    """Whether there is another to take. The row's lock is the lease, and dies with its process."""
    deletion = Deletion.objects.filter(pk=deletion_pk).select_for_update(skip_locked=True).first()
    if deletion is None:
        return False
    if deletion.user is None:
        _erase_files(deletion)
        deletion.delete()
        return False
    # A request that was under way at the closing may have added an agent or a job since.
    stop_work(deletion, deletion.user.pk)
    if collection := Collection.objects.filter(space__in=deletion.spaces).first():
        erase_collection(collection)
    else:
        _erase_user(deletion.user)
    return True


def _erase_user(user: User) -> None:
    for erase in hooks.account_erasing:
        erase(user.pk)
    _erase_sessions(user)
    User.objects.filter(pk=user.pk).delete()
    _unname_in_admin_log()


def _erase_sessions(user: User) -> None:
    """Also those of a sign-in that stopped half-way, which hold the address."""
    theirs = []
    for session in Session.objects.iterator():
        held = session.get_decoded()
        holder = held.get(SESSION_KEY)
        if holder == str(user.pk) or (holder is None and repr(user.email) in repr(held)):
            theirs.append(session.pk)
    Session.objects.filter(pk__in=theirs).delete()


def _unname_in_admin_log() -> None:
    """The admin keeps the name of each row that staff touched, long after the row."""
    named = LogEntry.objects.exclude(object_repr=ERASED)
    for kind in ContentType.objects.filter(pk__in=named.values("content_type")):
        entries = named.filter(content_type=kind)
        if model := kind.model_class():
            rows = model._base_manager.annotate(as_text=Cast("pk", CharField()))
            entries = entries.exclude(Exists(rows.filter(as_text=OuterRef("object_id"))))
        entries.update(object_repr=ERASED, change_message="")


def _erase_files(deletion: Deletion) -> None:
    """Most went as their rows did. These are what a crash, or an outage of the storage, left."""
    for space_id in deletion.spaces:
        delete_folder(f"{BLOBS}/{space_id}")
    for name in deletion.job_files:
        file_storage().delete(name)
