"""How varied a store is: five figures, and the similarities that they come from."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.caller import Caller
from core.pages import errors_on, page, wants_fragment
from core.registry import call
from memory.pages.forms import Filters
from memory.reading.scope import scope_of
from memory.reading.stats import count_memories


@page
def show(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = Filters({name: request.GET.get(name, "") for name in ("space", "collection")})
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with errors_on(form):
            context |= _figures(call(caller, "memory_stats", form.filters()).data)
    if wants_fragment(request):
        return render(request, "graph/figures.html", context)
    form.offer(count_memories(scope_of(caller))["collections"], caller)
    return render(request, "graph/diagnostics.html", context)


def _figures(stats: dict[str, Any]) -> dict[str, Any]:
    found = stats["diagnostics"]
    return {
        "found": found,
        "total": stats["memories"],
        "redundant": 100 * found["redundancy"],
        "pairs": sum(found["histogram"]),
        "bars": _bars(found["histogram"]),
    }


def _bars(histogram: list[int]) -> list[dict[str, float]]:
    """Heights are percentages, and a bar with any pairs is tall enough to see."""
    tallest, step = max(histogram), 1 / len(histogram)
    return [
        {
            "low": place * step,
            "high": (place + 1) * step,
            "count": count,
            "height": count and max(1, 100 * count / tallest),
        }
        for place, count in enumerate(histogram)
    ]
