"""Telling a caller's own memories from those of the spaces shared with it."""

from typing import Any

from core.caller import Caller
from core.registry import call
from memory.access import owners_of
from memory.writing.session import locate


def changeable(caller: Caller, uid: str) -> dict[str, Any]:
    """The memory. A shared one is refused now, before a form is filled in for nothing."""
    memory = call(caller, "memory_get", {"id": uid}).data
    if memory["space"] != caller.space.uid:
        locate(caller, memory["id"])
    return memory


def space_choices(caller: Caller) -> list[tuple[str, str]]:
    """For a filter by space. None are offered to a caller that reads only its own."""
    owners = owners_of(caller)
    shared = sorted(((each.uid, owners[each.pk]) for each in caller.shared), key=_by_label)
    return [("", "All"), (caller.space.uid, "Yours"), *shared] if shared else []


def _by_label(choice: tuple[str, str]) -> str:
    return choice[1].casefold()
