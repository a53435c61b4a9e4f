"""Search and browsing. Each answers htmx with its results alone, and a browser with the page."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core import limits
from core.caller import Caller
from core.pages import errors_on, page, wants_fragment
from core.pages.fields import Line
from core.registry import call
from memory.pages.conflicts import in_conflict
from memory.pages.explaining import score_bars, stage_bars
from memory.pages.forms import BrowseForm, Filters, SearchForm

HITS_AT_FIRST = 10
HITS_MORE = 30
MEMORIES_A_PAGE = 25


class SourcedBrowseForm(BrowseForm):
    source = Line()

    def filters(self) -> dict[str, Any]:
        source = self.cleaned_data["source"]
        return super().filters() | ({"source": source} if source else {})


@page
def search(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = SearchForm(request.GET)
    found: dict[str, Any] = {}
    if form.is_valid() and form.cleaned_data["q"]:
        with errors_on(form):
            found = _recall(caller, form)
    return _render(request, caller, "search", form, found)


@page
def browse(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = SourcedBrowseForm(request.GET)
    found: dict[str, Any] = {}
    if form.is_valid():
        arguments = form.filters() | {"limit": MEMORIES_A_PAGE}
        if cursor := form.cleaned_data["cursor"]:
            arguments["cursor"] = cursor
        with errors_on(form):
            listing = call(caller, "memory_list", arguments).data
            contested = in_conflict(caller, [each["id"] for each in listing["items"]])
            memories = [each | {"conflicts": each["id"] in contested} for each in listing["items"]]
            found = {"memories": memories, "next_cursor": listing["next_cursor"]}
    return _render(request, caller, "browse", form, found)


def _recall(caller: Caller, form: SearchForm) -> dict[str, Any]:
    k = form.cleaned_data["k"] or HITS_AT_FIRST
    arguments = form.filters() | {"query": form.cleaned_data["q"], "k": k, "explain": True}
    if form.cleaned_data["nearest"]:
        arguments["min_relevance"] = 0
    result = call(caller, "memory_recall", arguments)
    hits = result.data["hits"]
    return result.data | {
        "ms": result.ms,
        # The page has a button where the tool's reply names an argument.
        "refusal": (result.data["refusal"] or "").partition(" Set min_relevance")[0],
        "hits": [hit | {"bars": score_bars(hit["explain"]["parts"])} for hit in hits],
        "stages": stage_bars(result.data["explain"]["stages"]),
        "more": min(k + HITS_MORE, limits.HITS) if len(hits) == k < limits.HITS else None,
    }


def _render(
    request: HttpRequest, caller: Caller, name: str, form: Filters, found: dict[str, Any]
) -> HttpResponse:
    context = {"form": form, "found": found, "filtered": form.is_valid() and form.filters()}
    if wants_fragment(request):
        return render(request, f"memory/parts/{name}_results.html", context)
    form.offer(call(caller, "memory_stats", {"diagnostics": False}).data["collections"], caller)
    return render(request, f"memory/{name}.html", context)
