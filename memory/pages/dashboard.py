from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from core.caller import Caller
from core.pages import errors_on, page, panels, submitted
from core.registry import call
from memory.models import MemoryType
from memory.pages.forms import AddForm, largest
from memory.pages.notices import say_what_was_redacted

RECENT_MEMORIES = 8
COLLECTIONS_SHOWN = 6


@page
def dashboard(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = AddForm(submitted(request))
    if form.is_valid():
        with errors_on(form):
            _report(request, call(caller, "memory_add", form.arguments()).data)
            return redirect("dashboard")
    stats = call(caller, "memory_stats", {}).data
    collections = stats["collections"]
    context = {
        "form": form,
        "stats": stats,
        "types": [(each, stats["types"].get(each.value, 0)) for each in MemoryType],
        "collection_names": largest(collections),
        "collections": [(n, collections[n]) for n in largest(collections, COLLECTIONS_SHOWN)],
        "recent": call(caller, "memory_list", {"limit": RECENT_MEMORIES}).data["items"],
        "panels": [
            (panel.template, given)
            for panel in panels
            if (given := panel.context(caller)) is not None
        ],
    }
    return render(request, "memory/dashboard.html", context)


def _report(request: HttpRequest, added: dict[str, Any]) -> None:
    if added["status"] == "duplicate":
        messages.info(request, "You already had this memory, so no copy was made.")
    else:
        messages.success(request, "Remembered.")
    say_what_was_redacted(request, added["redacted"])
    for warning in added["warnings"]:
        messages.warning(request, warning)
