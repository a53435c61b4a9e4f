"""Settling a conflict, and undoing an earlier settlement."""

from django.db.models import Q

from core.caller import Caller
from core.errors import Conflict as LostRace
from core.errors import Forbidden, InvalidArgument, NotFound
from core.events import announce
from memory.conflicts.finding import in_order, related_by_wording, still_replaces
from memory.conflicts.listing import open_conflicts, visible_conflicts
from memory.conflicts.raising import raise_conflicts
from memory.index.indexer import Indexer
from memory.models import Conflict, Memory, Status
from memory.reading.scope import scope_of
from memory.writing import store
from memory.writing.session import Write, open_write
from memory.writing.succession import SETTLED_AGAINST, Rival, end_at, leads_to, reopen, supersede

Kept = Conflict.Kept

_WHY = {
    Conflict.Judge.CALLER: SETTLED_AGAINST,
    Conflict.Judge.MODEL: "the language model judged it replaced",
}


def resolve(*, caller: Caller, uid: str, keep: str) -> Conflict:
    """`uid` is a conflict's, or a memory's. `keep` is a `Kept`, or one of the two memories' ids."""
    conflict = _find(caller, uid, keep)
    if conflict.space_id != caller.space.pk:
        raise Forbidden("That conflict is in a space that you may read but not change.")
    by_id = {conflict.earlier.uid: Kept.EARLIER, conflict.later.uid: Kept.LATER}
    if keep not in by_id and keep not in Kept.values:
        raise InvalidArgument(f"keep: give 'earlier', 'later', 'both', {' or '.join(by_id)}.")
    with open_write(Indexer(conflict.space_id), [conflict.later.collection.name]) as write:
        if not (locked := Conflict.objects.filter(pk=conflict.pk).first()):
            raise _no_such_conflict(uid)
        _settle(write, locked, Kept(by_id.get(keep, keep)), Conflict.Judge.CALLER)
    return locked


def settle_by_model(conflict: Conflict, kept: Kept) -> None:
    """Does nothing if the conflict was settled, or a fact reworded, while the model was asked."""
    still_open = open_conflicts(conflict.space_id).filter(pk=conflict.pk)
    for name in still_open.values_list("later__collection__name", flat=True):
        with open_write(Indexer(conflict.space_id), [name]) as write:
            locked = still_open.first()
            if locked and not (kept == Kept.LATER and locked.earlier.pinned):
                _settle(write, locked, kept, Conflict.Judge.MODEL)


def reconsider(write: Write, memory: Memory) -> None:
    """After a memory's text changed: drop what rested on the old words, and look for conflicts."""
    involved = Conflict.objects.filter(Q(earlier_id=memory.pk) | Q(later_id=memory.pk))
    involved.filter(kept=None).delete()
    for conflict in involved.filter(later_id=memory.pk, settled_by=Conflict.Judge.RULE):
        if not still_replaces(conflict.earlier, memory):
            _take_back(write, conflict)
    raise_conflicts(memory, related_by_wording(memory), write.now)


def withdraw(write: Write, memory: Memory) -> None:
    """After a memory was dismissed: what it superseded automatically holds again."""
    automatic = Conflict.objects.filter(later_id=memory.pk, kept=Kept.LATER)
    for conflict in automatic.exclude(settled_by=Conflict.Judge.CALLER):
        _take_back(write, conflict)


def reinstate(write: Write, memory: Memory) -> None:
    """After a memory was restored: compare it with the facts that hold, as an add would."""
    doubted = []
    for related in related_by_wording(memory):
        other, why, certain = related
        settled = Conflict.objects.filter(earlier_id=other.pk, later_id=memory.pk)
        if (
            certain
            and in_order(memory, other)[0] is other
            and not (settled.exists() or leads_to(memory, other))
        ):
            supersede(write, Rival(other, why, by_rule=True), memory, memory.valid_from)
        else:
            doubted.append(related)
    raise_conflicts(memory, doubted, write.now)


def _take_back(write: Write, conflict: Conflict) -> None:
    earlier = conflict.earlier
    conflict.delete()
    if earlier.successor_id == conflict.later_id:
        _bring_back(write, earlier)


def _settle(write: Write, conflict: Conflict, kept: Kept, judge: Conflict.Judge) -> None:
    earlier, later = conflict.earlier, conflict.later
    conflict.kept, conflict.settled_by, conflict.settled_at = kept, judge, write.now
    conflict.save()
    sides = {"earlier": earlier.uid, "later": later.uid}
    announce(
        "conflict.settled",
        space_id=conflict.space_id,
        collection=later.collection_id,
        data={"id": conflict.uid, **sides, "kept": kept.value, "by": judge.value},
    )
    winner, loser = {Kept.LATER: (later, earlier), Kept.EARLIER: (earlier, later)}.get(
        kept, (None, None)
    )
    ended = [
        one for one, other in ((earlier, later), (later, earlier)) if one.successor_id == other.pk
    ]
    if winner and loser and loser not in ended:
        for memory in (winner, loser):
            if memory not in ended and memory.status != Status.CURRENT:
                raise LostRace(
                    f"The memory {memory.uid} has been superseded since. Nothing changed."
                )
        # Kept against a later fact, the earlier one never stopped holding: the later never held.
        supersede(write, Rival(loser, _WHY[judge]), winner, later.valid_from)
    for memory in ended:
        if memory is not loser and memory.corrected_at is None:
            _bring_back(write, memory)


def _bring_back(write: Write, memory: Memory) -> None:
    """Make a fact current again, unless another settlement also ended it."""
    lost = Conflict.objects.filter(earlier_id=memory.pk, kept=Kept.LATER, later__corrected_at=None)
    in_turn = lost.order_by("later__valid_from")
    if other := next((each for each in in_turn if not leads_to(each.later, memory)), None):
        ended = end_at(memory, other.later.valid_from)
        write.revise(
            memory, "superseded", successor_id=other.later_id, succession=other.why, **ended
        )
    else:
        reopen(write, memory)
        [memory] = store.load_by_ids([memory.pk])
        raise_conflicts(memory, related_by_wording(memory), write.now)


def _find(caller: Caller, uid: str, keep: str) -> Conflict:
    conflicts = visible_conflicts(scope_of(caller)).select_related("earlier", "later__collection")
    if found := conflicts.filter(uid=uid).first():
        return found
    of_memory = conflicts.filter(Q(earlier__uid=uid) | Q(later__uid=uid))
    if keep not in (*Kept.values, uid):
        of_memory = of_memory.filter(Q(earlier__uid=keep) | Q(later__uid=keep))
    still_open = of_memory.filter(pk__in=open_conflicts(caller.space.pk))
    candidates = list(still_open[:6]) or list(of_memory.order_by("-pk")[:1])
    if len(candidates) > 1:
        ids = ", ".join(each.uid for each in candidates)
        raise InvalidArgument(
            f"That memory is in several conflicts ({ids}). Give one of their ids."
        )
    if not candidates:
        raise _no_such_conflict(uid)
    return candidates[0]


def _no_such_conflict(uid: str) -> NotFound:
    return NotFound(f"No conflict has or involves the id {uid!r}. memory_conflicts lists them.")
