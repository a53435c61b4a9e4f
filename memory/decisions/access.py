"""The decisions that a caller may touch: those of its own space."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet

from core.caller import Caller
from core.errors import NotFound
from memory.access import readable_collection
from memory.models import Collection, Decision
from memory.writing.store import lock_collections


def no_such_decision(uid: str) -> NotFound:
    return NotFound(
        f"No decision has the id {uid!r}. Use an id from decision_record or decision_recall."
    )


def decisions_of(caller: Caller, collection: str | None = None) -> QuerySet[Decision]:
    decisions = Decision.objects.filter(space_id=caller.space.pk)
    if within := readable_collection(caller, collection):
        decisions = decisions.filter(collection__name=within)
    return decisions


def get_decision(caller: Caller, uid: str) -> Decision:
    if decision := decisions_of(caller).filter(uid=uid).select_related("collection").first():
        return decision
    raise no_such_decision(uid)


def lock_places(own_space: int | None, places: Iterable[tuple[int, str]]) -> dict[str, int]:
    """Lock collections, named by space and name, in the order that erasure does.

    Returns those of `own_space`, which are made if they are missing.
    """
    names = defaultdict(set)
    for space_id, name in places:
        names[space_id].add(name)
    own = {}
    for space_id in sorted(names):
        if space_id == own_space:
            own = lock_collections(space_id, names[space_id])
            continue
        for name in sorted(names[space_id]):
            row = Collection.objects.filter(space_id=space_id, name=name)
            list(row.select_for_update(no_key=True))
    return own


def lock_holders(decisions: QuerySet[Decision]) -> None:
    """Lock the collections that these decisions, all of one space, are in."""
    holders = Collection.objects.filter(pk__in=decisions.values("collection_id"))
    for holder in sorted(holders, key=lambda holder: holder.name):
        list(Collection.objects.filter(pk=holder.pk).select_for_update(no_key=True))
