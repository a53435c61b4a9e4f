"""Copying a memory into a space of an organisation."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction

from accounts.models import User
from agents_app.callers import acting_as
from agents_app.models import Agent
from core.caller import Caller
from core.errors import Conflict, Forbidden, InvalidArgument
from memory.access import no_such_memory
from memory.models import Memory
from memory.shapes import Added
from memory.writing.copying import copy_memory
from memory.writing.succession import predecessors
from orgs import reach, shares
from orgs.activity import actor_name, log
from orgs.lineage.roots import note_share
from orgs.models import Organisation, Share
from orgs.places import find_place
from orgs.reach import Place
from orgs.services.following import inherit_mark
from orgs.services.locking import hold_still

_VIEWER = "A viewer cannot share or mark memories. Ask an admin for the role of member."


@dataclass(frozen=True, slots=True)
class Shared:
    place: Place
    added: Added
    share: Share | None
    """None if the space had dismissed this memory."""


@transaction.atomic
def share_memory(
    *,
    caller: Caller,
    uid: str,
    to: str,
    org: str | None = None,
    answerable: bool | None = None,
    collection: str | None = None,
) -> Shared:
    """A new version replaces the copy of the old one and, unless told, is as answerable."""
    target = find_place(caller, to, org)
    hold_still(target.organisation_id)
    readable = {place.space.pk: place for place in reach.places(caller)}
    place = readable.get(target.space.pk) or find_place(caller, to, org)
    if not place.writable:
        raise Forbidden(_VIEWER)
    original = Memory.objects.filter(uid=uid, space__in=[caller.space.pk, *readable]).first()
    if original is None:
        raise no_such_memory(uid)
    source = readable.get(original.space_id)
    if source and source.organisation_id != place.organisation_id:
        raise Forbidden(f"This memory belongs to {source.organisation_name}, and stays within it.")
    added = copy_memory(
        original=original,
        into=Caller(place.space),
        origin=(original.origin or source.organisation_name) if source else _name_of(caller),
        collection=collection,
    )
    if added["status"] == "dismissed":
        return Shared(place, added, None)
    copy = Memory.objects.get(uid=added["id"])
    return Shared(place, added, _record(caller, place, original, copy, answerable))


def share_new_version(*, caller: Caller, uid: str) -> Shared:
    """Share what replaced a share's original, as whoever shared that: the caller or their agent."""
    share = shares.find_own(caller, uid)
    newest = shares.readable_version(share, caller)
    if newest is None:
        raise Conflict("There is no new version to share. Withdraw the copy, or leave it.")
    if share.agent and share.agent_id != caller.agent_id:
        caller = acting_as(caller, share.agent)
        caller.require("org")
    copy = share.memory
    return share_memory(
        caller=caller, uid=newest.uid, to=copy.space.uid, collection=copy.collection.name
    )


def leave_as_is(*, caller: Caller, uid: str) -> None:
    """The copy stays marked as outdated, and no longer waits for its sharer."""
    Share.objects.filter(pk=shares.find_own(caller, uid).pk).update(left_as_is=True)


@transaction.atomic
def mark_answerable(*, caller: Caller, uid: str, answerable: bool) -> tuple[Place, Share]:
    """Anyone who may share into a space may say which of its memories answer questions."""
    readable = {place.space.pk: place for place in reach.places(caller)}
    copy = Memory.objects.filter(uid=uid, space__in=[caller.space.pk, *readable]).first()
    if copy is None:
        raise no_such_memory(uid)
    place, share = readable.get(copy.space_id), copy.shares.order_by("pk").first()
    if place is None or share is None:
        raise InvalidArgument("to: name a department, a project or 'company' to share this with.")
    if not place.writable:
        raise Forbidden(_VIEWER)
    if copy.shares.exclude(answerable=answerable).update(answerable=answerable):
        _log_marking(caller, share.organisation, place, copy, answerable)
    share.answerable = answerable
    return place, share


def _record(
    caller: Caller, place: Place, original: Memory, copy: Memory, answerable: bool | None
) -> Share:
    organisation = Organisation.objects.get(pk=place.organisation_id)
    versions = [original.pk, *predecessors(original)]
    earlier = Share.objects.filter(memory__space=place.space.pk, original__in=versions)
    before = earlier.order_by("-pk").first()
    sharer: dict[str, Any] = {"user_id": caller.user_id, "agent_id": caller.agent_id}
    share, is_new = Share.objects.get_or_create(
        memory=copy,
        original=original,
        **sharer,
        defaults={
            "organisation": organisation,
            "answerable": bool(before and before.answerable) if answerable is None else answerable,
        },
    )
    replaces = earlier.exclude(memory=copy).exclude(outdated="").update(left_as_is=True)
    if is_new:
        verb = f"shared {'the new version of ' * bool(replaces)}a memory with {place.name}"
        log(organisation, caller, "shared", verb, about=copy.uid, spaces=[place.space.pk])
    elif answerable is not None and copy.shares.exclude(answerable=answerable).exists():
        copy.shares.update(answerable=answerable)
        share.answerable = answerable
        _log_marking(caller, organisation, place, copy, answerable)
    note_share(share, original)
    inherit_mark(share)
    return share


def _log_marking(
    caller: Caller, organisation: Organisation, place: Place, copy: Memory, answerable: bool
) -> None:
    verb = f"marked a memory of {place.name} as {'' if answerable else 'not '}answerable"
    log(organisation, caller, "marked", verb, about=copy.uid, spaces=[place.space.pk])


def _name_of(caller: Caller) -> str:
    agent = Agent.objects.get(pk=caller.agent_id) if caller.agent_id else None
    return actor_name(User.objects.get(pk=caller.user_id or 0), agent) or ""
