"""The topic map: its page, the JSON that its canvas is drawn from, and exporting a selection."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from core.arguments import storable
from core.caller import Caller
from core.errors import FerneryError, InvalidArgument, NotFound
from core.pages import page
from core.pages.views import View
from core.registry import call
from memory.access import owners_of
from memory.models import Collection
from memory.pages.forms import COLLECTIONS_OFFERED
from memory.pages.jobs import shown_jobs
from memory.pages.progress import progress_of
from memory.rendering import one_line
from memory.tree.reading import ROOT_STEP, paths_of, type_step, visible_topics

CHILDREN_AT_A_TIME = 12
HITS = 8
_LABEL_CHARS = 200

Data = dict[str, Any]


def _json(read: Callable[..., Data]) -> View:
    """Wrap `read(request, caller, collection, ...)`. A refusal keeps its status and its words."""

    @wraps(read)
    def view(request: HttpRequest, caller: Caller, **arguments: Any) -> HttpResponse:
        try:
            return JsonResponse(read(request, caller, chosen_collection(request), **arguments))
        except FerneryError as error:
            return JsonResponse({"error": error.message}, status=error.status)

    return require_safe(page(view))


@require_safe
@page
def show(request: HttpRequest, caller: Caller) -> HttpResponse:
    chosen = chosen_collection(request)
    held = Collection.objects.filter(
        space__in=[space.pk for space in caller.readable], memory_count__gt=0
    )
    largest = held.order_by("-memory_count").values_list("name", flat=True)[:COLLECTIONS_OFFERED]
    names = sorted({*largest, chosen or ""} - {""}, key=str.casefold)
    return render(request, "map/topics.html", {"collections": names, "collection": chosen})


@_json
def top(request: HttpRequest, caller: Caller, collection: str | None) -> Data:
    """The first sight: the root, the types, and one level below them."""
    root = _describe(caller, None, collection)
    types = [
        _topic(each) | _branch(_describe(caller, each["id"], collection))
        for each in root["children"]
    ]
    return _topic(root) | {"children": types, "cursor": None, "pending": root["pending"]}


@_json
def branch(request: HttpRequest, caller: Caller, collection: str | None, uid: str) -> Data:
    return _branch(_describe(caller, uid, collection, request.GET.get("cursor")))


@_json
def trail(request: HttpRequest, caller: Caller, collection: str | None, uid: str) -> Data:
    card = _describe(caller, uid, collection)
    end = _memory(card["memory"]) if card["kind"] == "memory" else _topic(card)
    return {"trail": _trails(caller, [(card["path"], end)])[0]}


@_json
def search(request: HttpRequest, caller: Caller, collection: str | None) -> Data:
    asked = {"query": request.GET.get("q", ""), "collection": collection, "k": HITS}
    hits = call(caller, "memory_recall", asked).data["hits"]
    paths = paths_of(caller, [hit["id"] for hit in hits], collection=collection)
    # A hit that is not placed yet hangs from its type.
    ways = [
        (paths.get(hit["id"], [ROOT_STEP, type_step(hit["type"])]), _memory(hit)) for hit in hits
    ]
    return {"trails": _trails(caller, ways)}


@require_POST
@page
def export(request: HttpRequest, caller: Caller) -> HttpResponse:
    try:
        # No topics at all would mean every memory.
        if not (topics := request.POST.getlist("topic")):
            raise InvalidArgument("Select a topic to export.")
        job = call(caller, "memory_export", {"topics": topics, "media": True}).data
    except InvalidArgument as error:
        return render(request, "map/export.html", {"error": error.message})
    return _exporting(request, caller, job["job_id"])


@require_safe
@page
def export_progress(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    return _exporting(request, caller, uid)


def _exporting(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    if not (job := shown_jobs(caller).filter(uid=uid).first()):
        raise NotFound(f"No job has the id {uid!r}.")
    return render(request, "map/export.html", {"job": job, "progress": progress_of(job)})


def chosen_collection(request: HttpRequest) -> str | None:
    return storable(request.GET.get("collection", "")).strip() or None


def _describe(
    caller: Caller, uid: str | None, collection: str | None, cursor: str | None = None
) -> Data:
    asked = {"id": uid, "collection": collection, "limit": CHILDREN_AT_A_TIME, "cursor": cursor}
    return call(caller, "memory_describe", asked).data


def _branch(card: Data) -> Data:
    children = [*map(_topic, card["children"]), *map(_memory, card["memories"])]
    return {"children": children, "cursor": card["next_cursor"]}


def _topic(card: Data) -> Data:
    return {name: card[name] for name in ("id", "kind", "label", "size")} | _whose(card["owner"])


def _whose(owner: str | None) -> Data:
    return {"owner": owner} if owner else {}


def _memory(memory: Data) -> Data:
    # The passages of a document share its title, so only their texts tell them apart.
    text = memory.get("match") or memory["text"]
    return {
        "id": memory["id"],
        "kind": "memory",
        "label": one_line(text[:_LABEL_CHARS]),
        "size": 1,
        "pinned": memory["pinned"],
        **_whose(memory["owner"]),
    }


def _trails(
    caller: Caller, ways: Sequence[tuple[Sequence[Mapping[str, Any]], Data]]
) -> list[list[Data]]:
    """Each way as nodes, from the root to its end. The map knows the root and types already."""
    uids = {step["id"] for steps, _ in ways for step in steps}
    rows = visible_topics(caller).filter(uid__in=uids).values_list("uid", "size", "space")
    owners = owners_of(caller)
    topics = {uid: {"size": size} | _whose(owners.get(space)) for uid, size, space in rows}

    def node(step: Mapping[str, Any]) -> Data:
        if step["id"] not in topics:
            return {"id": step["id"]}
        return {**step, "kind": "topic", **topics[step["id"]]}

    return [[*map(node, steps), end] for steps, end in ways]


urlpatterns = [
    path("app/map/", show, name="map"),
    path("app/map/top/", top, name="map_top"),
    path("app/map/branch/<slug:uid>/", branch, name="map_branch"),
    path("app/map/trail/<slug:uid>/", trail, name="map_trail"),
    path("app/map/search/", search, name="map_search"),
    path("app/map/export/", export, name="map_export"),
    path("app/map/export/<slug:uid>/", export_progress, name="map_export_progress"),
]
