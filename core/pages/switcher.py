"""The spaces that a person may visit: a menu in the navigation, and a page of its own."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.caller import Caller
from core.pages.views import page, wants_fragment
from core.pages.visiting import destinations, url_in
from core.visits import Destination


@require_safe
@page
def spaces(request: HttpRequest, caller: Caller) -> HttpResponse:
    groups: dict[str, list[tuple[Destination, str]]] = {}
    for each in destinations(caller):
        groups.setdefault(each.group, []).append((each, url_in(each.space.uid, "dashboard")))
    context = {"groups": list(groups.items()), "here": request.GET.get("here", "")}
    template = "spaces/menu.html" if wants_fragment(request) else "spaces/list.html"
    return render(request, template, context)
