"""Marking facts and rules as impersonal: one from its own page, or many by ticking."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.db.models import Count, Q
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from agents_app.models import Agent
from agents_app.services.agents import list_agents
from core.arguments import parse_arguments
from core.caller import Caller
from core.errors import NotFound
from core.pages import page, url_in
from marketplace.pages.frame import given, paged
from marketplace.publishing.arguments import Marks, Source
from marketplace.publishing.sources import mark, owner_of, select
from memory.models import Collection, MemoryType, Topic
from memory.rendering import counted
from memory.writing.marking import markable

ROWS_A_PAGE = 50
COLLECTIONS_OFFERED = 200
TOPICS_OFFERED = 60
_SHOWN_CHARS = 1_200


def collections_of(caller: Caller, agent: str | None) -> list[dict[str, Any]]:
    """Those with anything that can be marked, the most marked first."""
    rows = markable(owner_of(caller, agent).space.pk).values("collection__name")
    counts = rows.annotate(total=Count("pk"), marked=Count("pk", filter=Q(impersonal=True)))
    return [
        {**row, "name": row["collection__name"]}
        for row in counts.order_by("-marked", "-total", "collection__name")[:COLLECTIONS_OFFERED]
    ]


def topics_of(collection: Collection, chosen: Sequence[str] = ()) -> list[Topic]:
    """The largest topics of facts and rules, and those that are chosen already."""
    topics = Topic.objects.filter(collection=collection).exclude(type=MemoryType.EPISODIC)
    topics = topics.only("uid", "label", "size", "type").order_by("-size", "pk")
    largest = topics.exclude(parent=None)[:TOPICS_OFFERED]
    return list(dict.fromkeys([*topics.filter(uid__in=chosen), *largest]))


@page
def marks(request: HttpRequest, caller: Caller) -> HttpResponse:
    source = parse_arguments(Source, given(request, "agent", "collection", "topics"))
    if request.method == "POST":
        messages.success(request, _save(request, caller, source))
        return redirect(request.get_full_path())
    collections = collections_of(caller, source.agent)
    context: dict[str, Any] = {"agents": list_agents(caller), "collections": collections}
    if collections and not source.collection:
        source.collection = collections[0]["name"]
    if source.collection:
        selection = select(caller, source)
        rows = selection.markable().only("uid", "type", "title", "tags", "impersonal")
        shown = rows.annotate(opening=Left("text", _SHOWN_CHARS + 1)).order_by("-at", "-pk")
        place = {"agent": source.agent or "", "collection": source.collection}
        context |= {
            "space": owner_of(caller, source.agent).space.uid if source.agent else None,
            "topics": topics_of(selection.collection, source.topics or ()),
            "rows": paged(request, shown, ROWS_A_PAGE),
            "shown_chars": _SHOWN_CHARS,
            "marked": selection.marked().count(),
            "query": urlencode(place | {"topics": source.topics or []}, doseq=True),
        }
    return render(request, "marketplace/marks.html", context | {"source": source})


def _save(request: HttpRequest, caller: Caller, source: Source) -> str:
    if every := request.POST.get("every"):
        wanted = parse_arguments(Marks, dict(source) | {"impersonal": every})
        count = counted(mark(caller=caller, marks=wanted))
        return f"Marked {count}." if wanted.impersonal else f"Cleared the mark of {count}."
    # Only what the person changed is sent on, so nothing done meanwhile is undone.
    ticked, before = (set(request.POST.getlist(name)) for name in ("ticked", "before"))
    done = []
    for ids, value in ((ticked - before, True), (before - ticked, False)):
        asked = {"agent": source.agent, "ids": list(ids), "impersonal": value}
        done.append(mark(caller=caller, marks=parse_arguments(Marks, asked)))
    return f"Marked {counted(done[0])}, and cleared {done[1]:,}."


@page
def mark_one(request: HttpRequest, caller: Caller, space: str, uid: str) -> HttpResponse:
    agent = _agent_of(caller, space)
    if agent is None and space != caller.space.uid:
        raise NotFound("There is no such space.")
    if request.method == "POST":
        asked = {"agent": agent, "ids": [uid], "impersonal": request.POST.get("impersonal")}
        mark(caller=caller, marks=parse_arguments(Marks, asked))
    return redirect(url_in(space if agent else None, "memory", uid))


def panel(caller: Caller, memory: Mapping[str, Any]) -> dict[str, Any] | None:
    is_candidate = memory["type"] != MemoryType.EPISODIC and memory["status"] == "current"
    if not is_candidate or memory["origin"] or memory["owner"]:
        return None
    is_own = memory["space"] == caller.space.uid
    if not (agent := "" if is_own else _agent_of(caller, memory["space"])) and not is_own:
        return None
    place = urlencode({"agent": agent, "collection": memory["collection"]})
    return {
        "action": reverse("mark_memory", args=[memory["space"], memory["id"]]),
        "more": f"{reverse('marks')}?{place}",
    }


def _agent_of(caller: Caller, space: str) -> str | None:
    agents = Agent.objects.filter(user=caller.user_id, space__uid=space)
    return agents.values_list("uid", flat=True).first()
