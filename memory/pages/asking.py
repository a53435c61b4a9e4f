"""Asking a question, and seeing the answer with the memories behind it."""

import re
from dataclasses import replace
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from core import llm
from core.caller import Caller
from core.pages import NavEntry, errors_on, navigation, page, visit_of, wants_fragment
from core.pages.fields import Line
from core.registry import call
from memory.pages.forms import Filters

_KINDS = {"fact": "A fact", "who": "Who", "when": "When", "list": "A list", "count": "A count"}
# What the page draws from the answer's other fields.
_DRAWN_APART = re.compile(r"“.*\) \[\d+\]$|This is disputed: |Not from memory: ")


class AskForm(Filters):
    q = Line(
        label="Question",
        widget=forms.SearchInput({"aria-label": "Question", "autocomplete": "off"}),
    )
    outside_knowledge = forms.BooleanField(required=False)


@page
def ask(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = AskForm(request.GET)
    found: dict[str, Any] = {}
    if form.is_valid() and (query := form.cleaned_data["q"]):
        arguments = {"query": query, "outside_knowledge": form.cleaned_data["outside_knowledge"]}
        with errors_on(form):
            found = _shown(
                call(_reader(request, caller), "memory_answer", form.filters() | arguments).data
            )
    context = {"form": form, "found": found, "has_model": llm.is_configured()}
    if wants_fragment(request):
        return render(request, "memory/parts/ask_results.html", context)
    form.offer(call(caller, "memory_stats", {"diagnostics": False}).data["collections"], caller)
    return render(request, "memory/ask.html", context)


def _reader(request: HttpRequest, caller: Caller) -> Caller:
    """On a visit, a model that writes the answer is told that the text is another's."""
    visit = visit_of(request)
    return replace(caller, owners={caller.space.uid: visit.label}) if visit else caller


def _shown(answer: dict[str, Any]) -> dict[str, Any]:
    own = answer["answer"].partition("\nNot from memory: ")[0]
    lead = "\n".join(line for line in own.split("\n") if not _DRAWN_APART.match(line))
    return answer | {
        "lead": lead or f"“{answer['citations'][0]['quote']}”",
        "kind": _KINDS[answer["kind"]],
    }


urlpatterns = [path("app/ask/", ask, name="ask")]

navigation.add(NavEntry(label="Ask", icon="message-circle-question-mark", route="ask", order=12))
