"""The versions of a memory, or all that was said of an entity, on both axes of time."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from core.caller import Caller
from core.pages import errors_on, page
from core.registry import call
from memory.pages.axes import Interval, lay_out
from memory.pages.conflicts import conflicts_of, is_automatic
from memory.pages.forms import EntityForm
from memory.reading.history import common_names
from memory.reading.scope import scope_of

VERSIONS_SHOWN = 50
# The reasons for which the text was wrong, where any other says that the world changed.
_RETRACTIONS = {"correction": "Corrected", "edited": "Edited"}


@page
def entity(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = EntityForm(request.GET)
    context: dict[str, Any] = {"form": form}
    if form.is_valid() and (name := form.cleaned_data["entity"]):
        with errors_on(form):
            context |= {"name": name, "timeline": timeline(caller, entity=name)}
    else:
        context["names"] = common_names(scope_of(caller))
    return render(request, "memory/entity.html", context)


def timeline(caller: Caller, **subject: str) -> dict[str, Any]:
    history = call(caller, "memory_history", subject).data
    versions = history["versions"][-VERSIONS_SHOWN:]
    numbers = {version["id"]: number for number, version in enumerate(versions, 1)}
    rows = [
        version
        | {
            "number": number,
            "tone": _tone(version),
            "retraction": _RETRACTIONS.get(version["why"]),
            "successor": numbers.get(version["superseded_by"]),
            "automatic": _automatic_supersession(caller, version),
        }
        for number, version in enumerate(versions, 1)
    ]
    now = timezone.now()
    charts = []
    for title, name in (("When it was true", "valid"), ("When it was known", "known")):
        axis = lay_out([_interval(version, name) for version in versions], now)
        charts.append(
            {"title": title, "axis": axis, "lanes": list(zip(rows, axis.spans, strict=True))}
        )
    return {
        "versions": rows,
        "charts": charts,
        "truncated": history["truncated"] or len(versions) < len(history["versions"]),
    }


def _interval(version: dict[str, Any], axis: str) -> Interval:
    start, end = version[f"{axis}_from"], version[f"{axis}_until"]
    return datetime.fromisoformat(start), datetime.fromisoformat(end) if end else None


def _tone(version: dict[str, Any]) -> str:
    if version["known_until"]:
        return "retracted"
    return "holds" if version["status"] == "current" else "ended"


def _automatic_supersession(caller: Caller, version: dict[str, Any]) -> dict[str, Any] | None:
    """The conflict by which a rule or the model retired this version, if one did."""
    if not version["superseded_by"] or version["why"] in _RETRACTIONS:
        return None
    for conflict in conflicts_of(caller, version["id"], "settled"):
        lost = [side["memory"]["id"] for side in conflict["sides"] if side["lost"]]
        if is_automatic(conflict) and lost == [version["id"]]:
            return conflict
    return None
