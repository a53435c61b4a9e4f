"""The `impersonal` mark, by which an owner says that a fact or rule may be published."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet
from django.utils import timezone

from core.caller import Caller
from core.errors import Conflict, InvalidArgument
from memory.index.indexer import Indexer
from memory.models import Derivation, Memory, MemoryType
from memory.writing import store
from memory.writing.session import open_write


def markable(space_id: int) -> QuerySet[Memory]:
    """The space's facts and rules that hold now, are visible, and are its owner's own words."""
    now = timezone.now()
    from_copies = Derivation.objects.filter(memory__space=space_id, origin__origin__isnull=False)
    return Memory.objects.filter(
        Q(valid_until=None) | Q(valid_until__gt=now),
        space=space_id,
        type__in=[MemoryType.SEMANTIC, MemoryType.PROCEDURAL],
        valid_from__lte=now,
        hidden=None,
        corrected_at=None,
        origin=None,
        passages__gt=0,
    ).exclude(pk__in=from_copies.values("memory"))


def check_mark(memory: Memory) -> None:
    """For a memory that a caller has just asked to mark."""
    if memory.type == MemoryType.EPISODIC:
        raise InvalidArgument("impersonal: only facts and rules can be marked, never events.")
    if memory.origin is not None:
        raise InvalidArgument("impersonal: this came from another owner, so it cannot be marked.")
    if memory.hidden:
        raise Conflict(f"The memory {memory.uid} is {memory.hidden}. Restore it first.")


def set_marks(*, caller: Caller, memories: QuerySet[Memory], impersonal: bool) -> int:
    """Mark or unmark those of the caller's memories that can be, and say how many changed."""
    caller.require("write")
    allowed = markable(caller.space.pk) if impersonal else Memory.objects.all()
    chosen = allowed.filter(
        pk__in=memories.values("pk"), space=caller.space.pk, impersonal=not impersonal
    )
    if caller.collection is not None:
        chosen = chosen.filter(collection__name=caller.collection)
    names: Sequence[str] = list(chosen.values_list("collection__name", flat=True).distinct())
    with open_write(Indexer(caller.space.pk), names) as write:
        locked = chosen.filter(collection__in=write.collections.values())
        found = store.load_by_ids(locked.values_list("pk", flat=True))
        for memory in found:
            write.revise(memory, "marked" if impersonal else "unmarked", impersonal=impersonal)
    return len(found)
