"""What organisations add to a memory's page and to the dashboard."""

from collections.abc import Iterator, Mapping
from typing import Any

from core.caller import Caller
from core.pages import EXAMPLES_SHOWN, Example, Matter, url_in
from orgs import reach, shares
from orgs.activity import actor_name
from orgs.models import Assignment, Share
from orgs.places import names_of
from orgs.reach import MANAGERS, Place


def targets(caller: Caller, memory: Mapping[str, Any]) -> list[Place]:
    """Where the caller may share this memory."""
    places = reach.places(caller) if caller.organisations else []
    if memory["space"] != caller.space.uid:
        within = {each.organisation_id for each in places if each.space.uid == memory["space"]}
        places = [each for each in places if each.organisation_id in within]
    return [each for each in places if each.writable and each.space.uid != memory["space"]]


def share_button(caller: Caller, memory: Mapping[str, Any]) -> dict[str, Any] | None:
    if memory["status"] != "current" or not targets(caller, memory):
        return None
    return {"url": url_in(None, "memory_share", memory["id"])}


def shared_with(caller: Caller, memory: Mapping[str, Any]) -> dict[str, Any] | None:
    """On an original: where the caller has shared it, or a version that it replaced."""
    if not caller.organisations:
        return None
    of_this = shares.own(caller).filter(original__uid=memory["id"])
    of_earlier = shares.outdated(caller).filter(original__successor__uid=memory["id"])
    given = list((of_this | of_earlier).filter(memory__status="current").select_related("memory"))
    if not given:
        return None
    names = names_of(each.memory.space_id for each in given)
    rows = [
        {
            "share": each,
            "where": names[each.memory.space_id],
            "withdraw": url_in(None, "share_withdraw", each.uid),
        }
        for each in given
    ]
    return {"rows": rows, "shared": url_in(None, "shared")}


def shared_by(caller: Caller, memory: Mapping[str, Any]) -> dict[str, Any] | None:
    """On a copy: who shared it, and what its readers may do about it."""
    if memory["space"] not in {space.uid for space in caller.shared}:
        return None
    place = next((p for p in reach.places(caller) if p.space.uid == memory["space"]), None)
    rows = Share.objects.filter(memory__uid=memory["id"]).select_related("user", "agent")
    given = list(rows.order_by("pk"))
    if place is None or not given:
        return None
    return {
        "place": place,
        "answerable": any(each.answerable for each in given),
        "mark": url_in(None, "share_mark", memory["id"]),
        "rows": [
            {
                "share": each,
                "who": actor_name(each.user, each.agent) if each.original_id else None,
                "withdraw": url_in(None, "share_withdraw", each.uid)
                if place.role in MANAGERS or each.user_id == caller.user_id
                else None,
            }
            for each in given
        ],
    }


def waiting_matters(caller: Caller) -> Iterator[Matter]:
    if not caller.organisations:
        return
    if count := (outdated := shares.outdated(caller)).count():
        first, url = list(outdated[:EXAMPLES_SHOWN]), url_in(None, "shared")
        names = names_of(each.memory.space_id for each in first)
        readable = {space.pk for space in caller.shared}
        examples = [
            Example(
                text=shares.text_for_sharer(each, readable),
                url=url,
                where=names[each.memory.space_id],
                at=each.outdated_at,
            )
            for each in first
        ]
        title = "Shared copies that are outdated"
        yield Matter(title=title, icon="share-2", count=count, url=url, examples=examples)
    unseated = Assignment.objects.filter(
        department=None,
        membership__organisation__members__user=caller.user_id,
        membership__organisation__members__role__in=MANAGERS,
    ).select_related("agent", "membership__organisation")
    if count := unseated.count():
        examples = [
            Example(
                text=each.agent.name,
                url=url_in(None, "org_agents", each.membership.organisation.uid),
                where=each.membership.organisation.name,
            )
            for each in unseated.order_by("pk")[:EXAMPLES_SHOWN]
        ]
        url = examples[0].url if examples else url_in(None, "orgs")
        yield Matter(title="Agents to assign", icon="bot", count=count, url=url, examples=examples)
