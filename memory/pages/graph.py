"""The graph view, and the addresses of all that goes with it."""

from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from core.caller import Caller
from core.pages import page
from memory.graph.links import Kind
from memory.pages import diagnostics, diagrams, graph_data
from memory.pages.forms import SearchForm
from memory.reading.scope import scope_of
from memory.reading.stats import count_memories


class Stroke(NamedTuple):
    """How a kind of edge is drawn. graph.css has its colour."""

    name: Kind
    label: str
    dash: str
    is_directed: bool = False


STROKES = [
    Stroke("time", "Next in time", "0", is_directed=True),
    Stroke("similar", "Similar", "2 2"),
    Stroke("entity", "Same name", "5 3"),
    Stroke("cause", "Cause", "11 2", is_directed=True),
    Stroke("nest", "Inside", "8 2 2 2", is_directed=True),
    Stroke("wiki", "Wiki link", "16 2", is_directed=True),
    Stroke("together", "Recalled together", "2 5"),
    Stroke("duplicate", "Near-duplicate", "3 1 3 5"),
    Stroke("conflict", "Conflict", "6 6"),
    Stroke("derived", "Derived from", "7 2 1 2 1 2", is_directed=True),
]


@page
def view(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = SearchForm(request.GET)
    form.offer(count_memories(scope_of(caller))["collections"], caller)
    return render(request, "graph/view.html", {"form": form, "kinds": STROKES})


urlpatterns = [
    path("app/map/graph/", view, name="graph"),
    path("app/map/graph/overview/", graph_data.overview, name="graph_overview"),
    path("app/map/graph/search/", graph_data.search, name="graph_search"),
    path("app/map/graph/around/<slug:uid>/", graph_data.around, name="graph_around"),
    path("app/map/graph/path/<slug:start>/<slug:end>/", graph_data.path, name="graph_path"),
    path("app/diagnostics/", diagnostics.show, name="diagnostics"),
    path(
        "app/memories/<slug:uid>/diagrams/<int:number>.svg", diagrams.diagram, name="memory_diagram"
    ),
]
