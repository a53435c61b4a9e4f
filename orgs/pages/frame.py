"""What the pages of one organisation share: its look-up, its heading and its tabs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from core.caller import Caller
from core.pages import page
from core.pages.views import View
from orgs import reach
from orgs.reach import Standing


@dataclass(frozen=True, slots=True, kw_only=True)
class Tab:
    label: str
    route: str
    """The name of a URL that takes the organisation's id alone."""
    order: int
    visible: Callable[[Standing], bool] = lambda standing: True


tabs: list[Tab] = []
"""Added to beside the URLs. The chart is 10, members 20, activity 70 and settings 90."""


def org_page(view: View) -> View:
    """Wrap `view(request, standing, ...)`, for a URL under `app/orgs/<slug:org>/`."""

    @page
    @wraps(view)
    def wrapper(request: HttpRequest, caller: Caller, org: str, **arguments: Any) -> HttpResponse:
        return view(request, reach.standing(caller, org), **arguments)

    return wrapper


def render_in(
    request: HttpRequest,
    standing: Standing,
    template: str,
    context: dict[str, Any] | None = None,
    *,
    status: int = 200,
) -> HttpResponse:
    """Render a template that extends `orgs/layout.html`. The tab above its URL is marked."""
    uid = standing.organisation.uid
    shown = [tab for tab in sorted(tabs, key=lambda tab: tab.order) if tab.visible(standing)]
    urls = {tab.label: reverse(tab.route, args=[uid]) for tab in shown}
    current = max((url for url in urls.values() if request.path.startswith(url)), default=None)
    links = [{"label": name, "url": url, "current": url == current} for name, url in urls.items()]
    frame = {"standing": standing, "org": uid, "tabs": links}
    return render(request, template, frame | (context or {}), status=status)
