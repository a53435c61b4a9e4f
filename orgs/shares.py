"""Reading shares."""

from django.db.models import QuerySet

from core.arguments import storable
from core.caller import Caller
from core.errors import NotFound
from memory.models import Memory, Status
from orgs.models import Share


def own(caller: Caller) -> QuerySet[Share]:
    """A person's, with their agents'; or one agent's. Those left behind on leaving are not."""
    rows = Share.objects.filter(user=caller.user_id or 0, organisation__in=caller.organisations)
    return rows.filter(agent=caller.agent_id) if caller.agent_id else rows


def find_own(caller: Caller, uid: str) -> Share:
    if share := own(caller).filter(uid=storable(uid)).first():
        return share
    raise NotFound("You have shared nothing under this id.")


def outdated(caller: Caller) -> QuerySet[Share]:
    """Those whose original has changed, and whose sharer has not yet dealt with that."""
    rows = own(caller).filter(left_as_is=False, memory__status=Status.CURRENT, memory__hidden=None)
    return rows.exclude(outdated="").select_related("memory", "organisation").order_by("-pk")


def newest_version(share: Share) -> Memory | None:
    """What now stands in the original's place, unless that is still what was shared."""
    memory, seen = share.original, set()
    while memory and memory.successor_id and memory.pk not in seen:
        seen.add(memory.pk)
        memory = memory.successor
    if memory is None or memory.status != Status.CURRENT or memory.hidden:
        return None
    return memory if memory != share.original or memory.text != share.memory.text else None


def readable_version(share: Share, caller: Caller) -> Memory | None:
    """The newest version, unless it lies in a space that its sharer has since stopped reading."""
    newest = newest_version(share)
    spaces = {space.pk for space in caller.readable}
    if share.agent:
        spaces.add(share.agent.space_id)
    return newest if newest and newest.space_id in spaces else None


def text_for_sharer(share: Share, readable: set[int]) -> str:
    """A space may reword its copy, so only those who still read the space are shown it."""
    if share.memory.space_id in readable:
        return share.memory.text
    return "A memory in a space that you do not read."
