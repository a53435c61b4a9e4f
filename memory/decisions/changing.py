"""Dismissing and erasing decisions."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from core import hooks
from core.caller import Caller
from memory.decisions.access import decisions_of, lock_holders
from memory.decisions.presenting import describe_decision
from memory.decisions.shapes import DecisionData
from memory.derived import erase_rejections_for
from memory.models import Decision


@transaction.atomic
def dismiss_decision(caller: Caller, uid: str, restore: bool = False) -> DecisionData | None:
    """The decision afterwards, or None if the caller has none with that id."""
    row = decisions_of(caller).filter(uid=uid)
    lock_holders(row)
    if not row.exists():
        return None
    row.filter(dismissed_at__isnull=not restore).update(
        dismissed_at=None if restore else timezone.now()
    )
    return describe_decision(caller, uid)


def delete_decisions(
    caller: Caller, uids: Sequence[str], *, collection: str | None = None
) -> list[str]:
    """Erase those of the ids that are the caller's decisions, and return them."""
    return erase_decisions(caller.space.pk, decisions_of(caller, collection).filter(uid__in=uids))


@transaction.atomic
def erase_decisions(space_id: int, decisions: QuerySet[Decision]) -> list[str]:
    lock_holders(decisions)
    if erased := list(decisions.values_list("uid", flat=True)):
        erase_rejections_for(erased)
        Decision.objects.filter(uid__in=erased).only("pk").delete()
        for forget in hooks.memories_erased:
            forget(space_id, erased)
    return erased
