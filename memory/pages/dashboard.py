from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from core.caller import Caller
from core.pages import errors_on, page, submitted, visit_of
from core.pages.showing import dashboard_panels, waiting_for
from core.registry import call
from memory.models import MemoryType
from memory.pages.conflicts import conflicts_of, count_open
from memory.pages.forms import AddForm, largest
from memory.pages.notices import say_what_followed

RECENT_MEMORIES = 8
COLLECTIONS_SHOWN = 6


@page
def dashboard(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = AddForm(submitted(request))
    if form.is_valid():
        with errors_on(form):
            added = call(caller, "memory_add", form.arguments()).data
            _report(request, added)
            if added["superseded"] or added["conflicts"]:
                return redirect(f"{reverse('dashboard')}?added={added['id']}")
            return redirect("dashboard")
    stats = call(caller, "memory_stats", {"diagnostics": False}).data
    collections = stats["collections"]
    context = {
        "form": form,
        "stats": stats,
        "open_conflicts": count_open(caller),
        "affected": _affected(caller, request.GET.get("added")),
        "types": [(each, stats["types"].get(each.value, 0)) for each in MemoryType],
        "collection_names": largest(collections),
        "collections": [(n, collections[n]) for n in largest(collections, COLLECTIONS_SHOWN)],
        "recent": call(caller, "memory_list", {"limit": RECENT_MEMORIES}).data["items"],
        "panels": dashboard_panels(request, caller),
        "waiting": [] if visit_of(request) else waiting_for(caller),
    }
    return render(request, "memory/dashboard.html", context)


def _report(request: HttpRequest, added: dict[str, Any]) -> None:
    if added["status"] == "duplicate":
        messages.info(request, "You already had this memory, so no copy was made.")
    elif count := len(added["superseded"]):
        messages.success(request, f"Remembered. It supersedes {count} fact{pluralize(count)}.")
    else:
        messages.success(request, "Remembered.")
    say_what_followed(request, added)


def _affected(caller: Caller, uid: str | None) -> list[dict[str, Any]]:
    """What the memory just added conflicts with or superseded."""
    return conflicts_of(caller, uid, "open") + conflicts_of(caller, uid, "settled") if uid else []
