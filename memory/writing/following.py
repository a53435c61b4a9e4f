"""Derived memories that no run looks after: split statements, and facts from a bundle."""

from collections.abc import Iterable

from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from memory.models import Derivation, Hidden, Revision, Status
from memory.writing import store

_BY_THE_OWNER = ("updated", "corrected", "restored")


def follow_origins(collection_id: int, origin_pks: Iterable[int]) -> None:
    """Archive those whose origin was edited, ended, moved or hidden. Call it under the lock.

    One that the owner pinned, edited or restored is theirs to keep or drop.
    """
    edits = Revision.objects.filter(
        memory=OuterRef("origin"),
        known_until__gt=OuterRef("memory__revised_at"),
        fields__has_key="text",
    )
    adoptions = Revision.objects.filter(memory=OuterRef("memory"), reason__in=_BY_THE_OWNER)
    stale = Derivation.objects.filter(
        Q(origin__hidden__isnull=False)
        | ~Q(origin__status=Status.CURRENT)
        | ~Q(origin__collection=F("memory__collection"))
        | Exists(edits),
        ~Exists(adoptions),
        origin__in=list(origin_pks),
        memory__collection=collection_id,
        memory__product=None,
        memory__hidden=None,
        memory__pinned=False,
    )
    if pks := set(stale.values_list("memory", flat=True)):
        for memory in store.load_by_ids(pks):
            hidden = {"hidden": Hidden.ARCHIVED.value}
            store.revise(memory, hidden, reason="archived", now=timezone.now())


def derive_again(pks: Iterable[int]) -> None:
    """Bring back those that were archived, now that their origin says the same again."""
    for memory in store.load_by_ids(pks):
        if memory.hidden == Hidden.ARCHIVED:
            store.revise(memory, {"hidden": None}, reason="repeated", now=timezone.now())
