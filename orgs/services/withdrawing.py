"""Taking a share back. The copy is erased once nobody else has shared the same words."""

from django.db import transaction
from django.db.models import F, Q

from core.arguments import storable
from core.caller import Caller
from core.errors import Forbidden, NotFound
from memory.bundles.results import forget_exports
from memory.models import Collection, Copy, Memory
from memory.writing.deleting import erase_memories, purge
from memory.writing.origins import forget_giver
from memory.writing.succession import predecessors
from orgs import reach, shares
from orgs.activity import log
from orgs.models import Share
from orgs.places import find_place, names_of
from orgs.reach import MANAGERS


@transaction.atomic
def withdraw(
    *, caller: Caller, uid: str, to: str | None = None, org: str | None = None
) -> list[str]:
    """By the id of a share, a copy or an original. Gives the names of the spaces it left."""
    chosen = withdrawable(caller, uid, to, org)
    collections = Collection.objects.filter(pk__in={each.memory.collection_id for each in chosen})
    list(collections.order_by("space", "name").select_for_update(no_key=True))
    names = names_of(each.memory.space_id for each in chosen)
    for pk in [each.pk for each in chosen]:
        # It may have gone with an earlier one, or while the lock was awaited.
        if share := Share.objects.filter(pk=pk).select_related("memory").first():
            space_id = share.memory.space_id
            verb = f"withdrew a memory from {names[space_id]}"
            log(share.organisation, caller, "withdrawn", verb, spaces=[space_id])
            _take_back(share)
    return sorted(names.values())


def withdrawable(
    caller: Caller, uid: str, to: str | None = None, org: str | None = None
) -> list[Share]:
    uid, places = storable(uid), reach.places(caller)
    if not places:
        raise reach.no_organisation(caller)
    rows = Share.objects.select_related("memory").order_by("pk")
    if to is not None:
        rows = rows.filter(memory__space=find_place(caller, to, org).space.pk)
    named = list(Memory.objects.filter(uid=uid))
    pks = [memory.pk for memory in named]
    direct, own = rows.filter(Q(uid=uid) | Q(memory__in=pks)), shares.own(caller)
    if mine := list(direct.filter(pk__in=own)):
        return mine
    # A copy's id means that copy, unless `to` names a space that it was passed on to.
    theirs = list(direct.filter(memory__space__in=[place.space.pk for place in places]))
    if not theirs:
        # The id of a new version also stands for the old one that was shared.
        within = {space.pk for space in caller.readable}
        pks += [pk for each in named if each.space_id in within for pk in predecessors(each)]
        if mine := list(rows.filter(original__in=pks, pk__in=own)):
            return mine
        raise NotFound(f"No share that you can see has the id {uid!r}.")
    role = next(each.role for each in places if each.space.pk == theirs[0].memory.space_id)
    if role not in MANAGERS or caller.agent_id:
        raise Forbidden("Only whoever shared it, or an admin who reads its space, can withdraw it.")
    caller.require("delete")
    return theirs


def _take_back(share: Share) -> None:
    copy = share.memory
    others = copy.shares.exclude(pk=share.pk)
    if copy.origin is not None and not others.exists():
        _erase(copy, share)
        return
    if share.original_id and not others.filter(original=share.original_id).exists():
        _unlink(copy, share.original_id)
    share.delete()


def _erase(copy: Memory, share: Share) -> None:
    """With the versions that it replaced, unless someone else shared one of those."""
    versions = Memory.objects.filter(collection=copy.collection_id, lineage=copy.lineage)
    theirs = Share.objects.filter(memory__in=versions).exclude(user=share.user_id)
    if theirs.exists():
        its_own = versions.exclude(pk__in=theirs.values("memory")).filter(shares__isnull=False)
        purge(Memory.objects.filter(pk__in=list(its_own.values_list("pk", flat=True))))
    else:
        erase_memories(Memory.objects.filter(pk=copy.pk))


def _unlink(copy: Memory, original_id: int) -> None:
    for space_id, uids in forget_giver([original_id], copy.pk).items():
        forget_exports(space_id, uids)
    links = Copy.objects.filter(memory=copy)
    if copy.origin is not None and not links.exclude(original=original_id).exists():
        # Those who passed it on keep it here, but no longer in this giver's name.
        links.update(original=None)
    elif links.filter(original=original_id).delete()[0]:
        counted = Memory.objects.filter(pk=copy.pk, evidence_count__gt=1)
        counted.update(evidence_count=F("evidence_count") - 1)
