"""Drawing what the apps have registered."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.http import HttpRequest
from django.template.loader import render_to_string

from core import hooks
from core.caller import Caller
from core.pages.registry import EXAMPLES_SHOWN, Matter, memory_panels, panels, waiting
from core.pages.views import visit_of
from core.pages.visiting import at_home


def dashboard_panels(request: HttpRequest, caller: Caller) -> list[tuple[str, dict[str, Any]]]:
    shown = [each for each in panels if each.on_visits or not visit_of(request)]
    return [(each.template, given) for each in shown if (given := each.context(caller)) is not None]


def panels_of_memory(
    request: HttpRequest, caller: Caller, memory: Mapping[str, Any]
) -> dict[str, list[str]]:
    """As markup, by place. They belong to other apps, so a visit lends them nothing."""
    shown = [each for each in memory_panels if each.on_visits or not visit_of(request)]
    if shown and visit_of(request):
        caller = hooks.page_caller.provider(request)
    drawn: dict[str, list[str]] = {}
    with at_home():
        for each in shown:
            if (given := each.context(caller, memory)) is not None:
                markup = render_to_string(each.template, {"memory": memory, **given}, request)
                drawn.setdefault(each.place, []).append(markup)
    return drawn


def waiting_for(caller: Caller) -> list[Matter]:
    return [
        replace(matter, examples=matter.examples[:EXAMPLES_SHOWN])
        for source in waiting
        for matter in source.find(caller)
        if matter.count
    ]
