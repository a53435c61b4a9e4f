"""The JSON that the graph view reads."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe
from pydantic import ValidationError

from core.caller import Caller
from core.errors import FerneryError, InvalidArgument
from core.pages import page
from core.pages.views import View
from core.registry import call
from memory import sql
from memory.arguments import Filters
from memory.graph import views
from memory.graph.links import KINDS, links_at, shown
from memory.graph.nodes import edge_data, nodes_by_pk, pk_of
from memory.graph.shapes import Graph
from memory.pages.forms import SearchForm
from memory.reading.scope import scope_of

NODES = 300
NEIGHBOURS = 60
HITS = 12


def _data(view: Callable[..., Graph]) -> View:
    @wraps(view)
    def wrapper(request: HttpRequest, caller: Caller, **arguments: str) -> HttpResponse:
        try:
            graph = view(request, caller, **arguments)
        except FerneryError as error:
            return JsonResponse({"error": error.message}, status=error.status)
        # What follows the first sentence names arguments that the page does not have.
        why = graph["why"] and graph["why"].partition(". ")[0].removesuffix(".") + "."
        return JsonResponse({**graph, "why": why})

    return require_safe(page(wrapper))


@_data
def overview(request: HttpRequest, caller: Caller) -> Graph:
    try:
        filters = Filters.model_validate(_form(request).filters())
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidArgument(f"{first['loc'][0]}: {first['msg']}.") from None
    return views.overview(caller, filters, limit=NODES)


@_data
def around(request: HttpRequest, caller: Caller, uid: str) -> Graph:
    return views.neighbourhood(caller, uid, limit=NEIGHBOURS)


@_data
def path(request: HttpRequest, caller: Caller, start: str, end: str) -> Graph:
    hidden = request.GET.get("hide", "").split(",")
    if not (kinds := [kind for kind in KINDS if kind not in hidden]):
        raise InvalidArgument("Every kind of link is hidden. Show one in the legend.")
    return views.path_between(caller, start, end, kinds=kinds)


@_data
def search(request: HttpRequest, caller: Caller) -> Graph:
    """The hits, with all their edges: the page keeps those whose other end it has drawn."""
    form = _form(request)
    asked = form.filters() | {"query": form.cleaned_data["q"], "k": HITS}
    hits = call(caller, "memory_recall", asked).data["hits"]
    scope = shown(scope_of(caller))
    with sql.snapshot():
        pks = [pk_of(scope, hit["id"]) for hit in hits]
        links = links_at(scope, pks).links
        nodes = nodes_by_pk(
            scope, pks + [pk for link in links for pk in (link.source, link.target)]
        )
    edges = [edge_data(link, nodes) for link in links]
    return Graph(nodes=[nodes[pk] for pk in pks], edges=edges, truncated=False, why=None)


def _form(request: HttpRequest) -> SearchForm:
    form = SearchForm(request.GET)
    for name, problems in form.errors.items():
        raise InvalidArgument(f"{name}: {problems[0]}")
    return form
