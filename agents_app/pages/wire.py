"""The wire as a list."""

from datetime import datetime

from django import forms
from django.conf import settings
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from agents_app.models import Agent, WireEvent
from agents_app.services.agents import list_agents
from agents_app.wire import reading
from core.arguments import parse_time
from core.caller import Caller
from core.pages import page, wants_fragment
from core.pages.fields import Line

EVENTS_A_PAGE = 50


def _choice(*names: str) -> forms.ChoiceField:
    choices = [
        ("", "Any"),
        *((name, "Answered" if name == "ok" else name.capitalize()) for name in names),
    ]
    return forms.ChoiceField(choices=choices, required=False)


class Cursor(Line):
    """The time and the row that the last page ended on."""

    def clean(self, value: str | None) -> tuple[datetime, int] | None:
        if not value:
            return None
        moment, _, row = value.rpartition("_")
        try:
            return parse_time(moment), int(row)
        except ValueError:
            raise forms.ValidationError("This page's address is incomplete.") from None


class Filters(forms.Form):
    agent = forms.ModelChoiceField(
        Agent.objects.none(), required=False, to_field_name="uid", empty_label="Any"
    )
    outcome = _choice(*reading.OUTCOMES)
    origin = _choice("observed", "reported")
    action = Line(widget=forms.TextInput({"autocomplete": "off"}))
    before = Cursor()

    def __init__(self, request: HttpRequest, agents: QuerySet[Agent]) -> None:
        super().__init__(request.GET)
        self.fields["agent"].queryset = agents  # type: ignore[attr-defined]

    def narrow(self, events: QuerySet[WireEvent]) -> QuerySet[WireEvent]:
        if not self.is_valid():
            return events.none()
        wanted = self.cleaned_data
        if wanted["agent"]:
            events = events.filter(reading.involving(wanted["agent"]))
        if wanted["outcome"]:
            events = events.filter(reading.OUTCOMES[wanted["outcome"]])
        if wanted["origin"]:
            events = events.filter(reported=wanted["origin"] == "reported")
        if wanted["action"]:
            events = events.filter(action__icontains=wanted["action"])
        if wanted["before"]:
            moment, row = wanted["before"]
            events = events.filter(Q(at__lt=moment) | Q(pk__lt=row), at__lte=moment)
        return events


@page
def wire(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = Filters(request, list_agents(caller))
    rows = list(form.narrow(reading.events_of(caller)).order_by("-at", "-pk")[: EVENTS_A_PAGE + 1])
    shown = rows[:EVENTS_A_PAGE]
    context = {
        "form": form,
        "events": reading.present(shown),
        "older": f"{shown[-1].at.isoformat()}_{shown[-1].pk}" if rows[EVENTS_A_PAGE:] else None,
        "filtered": form.has_changed(),
        "days": settings.WIRE_DAYS,
    }
    template = "wire/parts/results.html" if wants_fragment(request) else "wire/list.html"
    return render(request, template, context)
