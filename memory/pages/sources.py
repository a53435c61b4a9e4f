"""Adding sources, and keeping or deleting those that were added."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from core import llm
from core.arguments import parse_arguments, storable
from core.caller import Caller
from core.errors import InvalidArgument
from core.pages import errors_on, page, submitted, wants_fragment
from core.pages.fields import Line
from core.registry import call
from memory.ingest.arguments import LONGEST_POLL_MINUTES, IngestArguments
from memory.ingest.sources import (
    find_source,
    refresh_source,
    remove_source,
    set_polling,
    sources_of,
)
from memory.ingest.submitting import submit
from memory.pages.forms import largest
from memory.pages.jobs import acting, listing
from memory.rendering import counted

SOURCES_A_PAGE = 25
PERIODS = {0: "Never", 15: "Every 15 min", 60: "Hourly", 24 * 60: "Daily", 7 * 24 * 60: "Weekly"}


class WebForm(forms.Form):
    url = Line(label="Address", widget=forms.URLInput({"aria-label": "Address"}))
    search = Line(widget=forms.TextInput({"aria-label": "Web search"}))
    collection = Line(widget=forms.TextInput({"list": "collections", "autocomplete": "off"}))
    keep = forms.BooleanField(required=False)
    summarize = forms.BooleanField(required=False)

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data["url"]) == bool(self.cleaned_data["search"]):
            either = " or a search, but not both" if settings.SEARXNG_URL else ""
            raise forms.ValidationError(f"Give an address{either}.")


class PollingForm(forms.Form):
    minutes = forms.IntegerField(min_value=0, max_value=LONGEST_POLL_MINUTES)


@page
def browse(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = WebForm(submitted(request))
    if form.is_valid():
        with errors_on(form):
            given = {name: value for name, value in form.cleaned_data.items() if value}
            submit(caller=caller, args=parse_arguments(IngestArguments, given), preview_chats=True)
            return redirect("sources")
    query = storable(request.GET.get("q", "")).strip()
    found = Paginator(sources_of(caller).filter(name__icontains=query), SOURCES_A_PAGE)
    context: dict[str, Any] = {
        "q": query,
        "sources": found.get_page(request.GET.get("page")),
        "periods": PERIODS,
    }
    if wants_fragment(request):
        return render(request, "sources/parts/sources.html", context)
    context |= {
        "form": form,
        "jobs": listing(caller, "incoming"),
        "collection_names": largest(
            call(caller, "memory_stats", {"diagnostics": False}).data["collections"]
        ),
        "can_search": bool(settings.SEARXNG_URL),
        "can_summarize": llm.is_configured(),
    }
    return render(request, "sources/list.html", context)


@require_POST
@page
def refresh(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    return acting(request, lambda: refresh_source(caller=caller, uid=uid))


@require_POST
@page
def polling(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    form = PollingForm(request.POST)
    if not form.is_valid():
        raise InvalidArgument("Choose one of the periods offered.")
    minutes = form.cleaned_data["minutes"]
    return acting(request, lambda: set_polling(caller=caller, uid=uid, minutes=minutes))


@page
def delete(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    source = find_source(caller, uid)
    if request.method != "POST":
        return render(request, "sources/delete.html", {"source": source})
    erased = remove_source(caller=caller, uid=uid)
    messages.success(request, f"Deleted {source.name} and {counted(erased)}.")
    return redirect("sources")
