"""The side panel of the map and the graph: fragments that map/panel.js asks for.

`map_panel` is the card of a memory or a topic. A change answers with the new card, and with the
event `map:changed`.
"""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event

from core.caller import Caller
from core.errors import Conflict, InvalidArgument, NotFound, TooLarge
from core.pages import errors_on, page, submitted
from core.pages.fields import Line, Tags, Text
from core.registry import call
from memory.pages.map_topics import chosen_collection
from memory.pages.notices import say_what_was_redacted
from memory.pages.owners import changeable
from memory.pages.uploads import uploaded
from memory.tree.reading import paths_of

ROWS = 12
PARENTS_OFFERED = 6


class QuickEditForm(forms.Form):
    """Sends only what the person changed, so it cannot undo what an agent changed meanwhile."""

    text = Text(show_hidden_initial=True)
    title = Line(show_hidden_initial=True)
    tags = Tags(show_hidden_initial=True)


@require_safe
@page
def show(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    try:
        memory = _get(caller, uid)
    except NotFound:
        asked = {"id": uid, "collection": chosen_collection(request), "limit": ROWS}
        card = call(caller, "memory_describe", asked).data
        largest = max((child["size"] for child in card["children"]), default=0)
        context = {"card": card, "path": card["path"], "largest": largest}
        return render(request, "map/panel/topic.html", context)
    return _card(request, caller, memory)


@page
def edit(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    memory = changeable(caller, uid)
    form = QuickEditForm(submitted(request), initial=memory)
    if form.is_valid():
        changes = {name: form.cleaned_data[name] for name in form.changed_data}
        if not changes:
            return _card(request, caller, memory)
        with errors_on(form):
            updated = call(caller, "memory_update", changes | {"id": uid}).data
            say_what_was_redacted(request, updated["redacted"])
            return _changed(request, caller, uid, "edited")
    return render(request, "map/panel/edit.html", {"memory": memory, "form": form})


@require_POST
@page
def pin(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    call(caller, "memory_pin", {"id": uid, "pinned": request.POST.get("pinned")})
    return _changed(request, caller, uid, "pinned")


@page
def delete(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    memory = changeable(caller, uid)
    if request.method != "POST":
        return render(request, "map/panel/delete.html", {"memory": memory})
    call(caller, "memory_delete", {"id": uid})
    return trigger_client_event(HttpResponse(), "map:changed", {"id": uid, "change": "deleted"})


@page
def nest(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    """Asks where to put it: in `parent`, if one was dragged onto, or else in what `q` finds."""
    memory = changeable(caller, uid)
    context: dict[str, Any] = {"memory": memory}
    try:
        if request.method == "POST":
            call(caller, "memory_nest", {"id": uid, "parent": request.POST.get("parent") or None})
            return _changed(request, caller, uid, "nested")
        if parent := request.GET.get("parent"):
            context["parent"] = _get(caller, parent)
        else:
            context["offered"] = _parents_for(caller, memory, request.GET.get("q", "").strip())
    except (InvalidArgument, TooLarge, Conflict) as error:
        context["error"] = error.message
    part = "parents" if "part" in request.GET else "nest"
    return render(request, f"map/panel/{part}.html", context)


@require_POST
@page
def attach(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    memory = changeable(caller, uid)
    try:
        added = [{"data": file, "filename": file.name} for file in uploaded(request)]
        if not added:
            raise InvalidArgument("Choose a file to attach.")
        call(caller, "memory_update", {"id": uid, "attachments": memory["attachments"] + added})
    except (InvalidArgument, TooLarge, Conflict) as error:
        messages.error(request, error.message)
        return _card(request, caller, memory)
    return _changed(request, caller, uid, "attached")


def _get(caller: Caller, uid: str) -> dict[str, Any]:
    return call(caller, "memory_get", {"id": uid}).data


def _card(request: HttpRequest, caller: Caller, memory: dict[str, Any]) -> HttpResponse:
    uid = memory["id"]
    context = {
        "memory": memory,
        "path": paths_of(caller, [uid], collection=chosen_collection(request)).get(uid),
        "opened": call(caller, "memory_open", {"id": uid, "limit": ROWS}).data,
    }
    return render(request, "map/panel/memory.html", context)


def _changed(request: HttpRequest, caller: Caller, uid: str, change: str) -> HttpResponse:
    response = _card(request, caller, _get(caller, uid))
    return trigger_client_event(response, "map:changed", {"id": uid, "change": change})


def _parents_for(caller: Caller, memory: dict[str, Any], query: str) -> list[dict[str, Any]]:
    """Until something is typed, the memories most like it."""
    asked = {
        "query": query or memory["text"][:300],
        "collection": memory["collection"],
        "spaces": [memory["space"]],
        "k": PARENTS_OFFERED + 1,
    }
    hits = call(caller, "memory_recall", asked).data["hits"]
    return [hit for hit in hits if hit["id"] != memory["id"]][:PARENTS_OFFERED]


urlpatterns = [
    path("app/map/panel/<slug:uid>/", show, name="map_panel"),
    path("app/map/panel/<slug:uid>/edit/", edit, name="map_edit"),
    path("app/map/panel/<slug:uid>/pin/", pin, name="map_pin"),
    path("app/map/panel/<slug:uid>/delete/", delete, name="map_delete"),
    path("app/map/panel/<slug:uid>/nest/", nest, name="map_nest"),
    path("app/map/panel/<slug:uid>/attach/", attach, name="map_attach"),
]
