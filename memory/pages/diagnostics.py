"""How varied a store is: five figures, and the similarities that they come from."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.caller import Caller
from core.pages import errors_on, page, wants_fragment
from core.registry import call
from memory import arguments
from memory.graph.diagnostics import diagnose
from memory.pages.forms import Filters
from memory.reading.scope import scope_of


@page
def show(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = Filters({"collection": request.GET.get("collection", "")})
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with errors_on(form):
            total = call(caller, "memory_stats", form.filters()).data["memories"]
            found = diagnose(scope_of(caller, arguments.Filters(**form.filters())))
            pairs = found["histogram"]
            context["redundant"] = 100 * found["redundancy"]
            context |= {"found": found, "total": total, "pairs": sum(pairs), "bars": _bars(pairs)}
    if wants_fragment(request):
        return render(request, "graph/figures.html", context)
    form.offer(call(caller, "memory_stats", {}).data["collections"])
    return render(request, "graph/diagnostics.html", context)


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
