"""Telling a caller's own memories from those of the spaces shared with it."""

from collections.abc import Sequence
from typing import Any

from core.caller import Caller
from core.registry import call
from memory import access
from memory.models import Memory, Topic
from memory.writing.session import locate


def changeable(caller: Caller, uid: str) -> dict[str, Any]:
    """The memory. A shared one is refused now, before a form is filled in for nothing."""
    memory = call(caller, "memory_get", {"id": uid}).data
    if memory["space"] != caller.space.uid:
        locate(caller, memory["id"])
    return memory


def owners_of(caller: Caller, uids: Sequence[str]) -> dict[str, str]:
    """For each of these memories and topics that is in a shared space, whose it is."""
    if not caller.shared:
        return {}
    names = access.owners_of(caller)
    memories, topics = (
        model.objects.filter(uid__in=uids, space__in=list(names)).values_list("uid", "space")
        for model in (Memory, Topic)
    )
    return {uid: names[space] for uid, space in memories.union(topics, all=True)}
