"""What a language model wrote passes the guard, or is kept aside for review."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import QuerySet

from memory.models import Collection, Memory, Rejection
from memory.text.guard import invented


def guarded(
    *,
    text: str,
    inputs: Sequence[str],
    collection_id: int,
    purpose: str,
    subject: str,
    memory_ids: Sequence[int] = (),
) -> bool:
    """Whether the text may be used. If not, it is kept, once for each subject and text.

    `subject` is the public id of what it was written for. `memory_ids` are the primary keys of
    the memories it was written from: it is erased with any of them.
    """
    additions = invented(text, inputs)
    if not additions:
        return True
    with transaction.atomic():
        # Erasing takes this lock too, so nothing is kept of a memory erased while the model wrote.
        collection = Collection.objects.select_for_update(no_key=True).filter(pk=collection_id)
        wanted = set(memory_ids)
        if not collection or Memory.objects.filter(pk__in=wanted).count() < len(wanted):
            return False
        rejection, _ = Rejection.objects.get_or_create(
            collection_id=collection_id,
            subject=subject,
            text=text,
            defaults={"purpose": purpose, "invented": additions},
        )
        rejection.inputs.add(*wanted)
    return False


def erase_rejections(memory_pks: Iterable[int]) -> None:
    """Erase what was written from any of these memories. Call it before they are deleted."""
    _erase(Rejection.objects.filter(inputs__in=list(memory_pks)))


def erase_rejections_for(subject_uids: Iterable[str]) -> None:
    _erase(Rejection.objects.filter(subject__in=list(subject_uids)))


def _erase(rejections: QuerySet[Rejection]) -> None:
    # Most erasures have none, and then cost one query.
    if pks := list(rejections.values_list("pk", flat=True)):
        Rejection.objects.filter(pk__in=pks).delete()
