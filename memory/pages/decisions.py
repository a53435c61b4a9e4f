"""Decisions: the list, trying a situation, and one decision with its premises and outcomes."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from core.caller import Caller
from core.pages import NavEntry, errors_on, navigation, page, submitted, wants_fragment
from core.pages.fields import Line
from core.registry import call
from memory.decisions import listing
from memory.decisions.access import decisions_of, get_decision, no_such_decision
from memory.decisions.changing import delete_decisions, dismiss_decision
from memory.decisions.premises import Viewpoint
from memory.decisions.presenting import describe, describe_decision
from memory.decisions.shapes import DecisionData
from memory.pages.notices import say_what_was_redacted

DECISIONS_A_PAGE = 25
OUTCOMES_SHOWN = 20
_LINKS = {
    "replaced_by": "Set aside for",
    "replaces": "Chosen instead of",
    "caused_by": "Caused by",
    "influenced_by": "Influenced by",
    "led_to": "Led to",
}


class SituationForm(forms.Form):
    situation = Line(widget=forms.SearchInput({"aria-label": "Situation", "autocomplete": "off"}))
    generalize = forms.BooleanField(required=False)
    as_known_then = forms.BooleanField(required=False)
    include_all = forms.BooleanField(required=False)


class OutcomeForm(forms.Form):
    held = forms.NullBooleanField(required=False)
    actual_choice = Line()


@page
def index(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = SituationForm(request.GET)
    context: dict[str, Any] = {"form": form}
    if form.is_valid() and form.cleaned_data["situation"]:
        with errors_on(form):
            arguments = form.cleaned_data | {"k": DECISIONS_A_PAGE}
            context["found"] = call(caller, "decision_recall", arguments).data
    else:
        present = Viewpoint.present()
        flagged = listing.flagged_pks(caller, present)
        paginator = Paginator(listing.in_order(caller, flagged), DECISIONS_A_PAGE)
        shown = paginator.get_page(request.GET.get("page"))
        decisions = describe(caller, list(shown), present)
        context |= {"page": shown, "decisions": decisions, "flagged": len(flagged)}
    template = "parts/results" if wants_fragment(request) else "list"
    return render(request, f"decisions/{template}.html", context)


@page
def show(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    row, form = get_decision(caller, uid), OutcomeForm(submitted(request))
    if form.is_valid():
        with errors_on(form):
            noted = call(caller, "decision_outcome", form.cleaned_data | {"id": uid}).data
            messages.success(request, "Noted: held {held} of {applied}.".format_map(noted))
            say_what_was_redacted(request, noted["redacted"])
            return redirect("decision", uid)
    decision = describe_decision(caller, uid)
    context = {
        "decision": decision,
        "form": form,
        "links": _links(caller, decision),
        "outcomes": row.outcomes.select_related("instead").order_by("-pk")[:OUTCOMES_SHOWN],
        "rejections": listing.rejected_for(caller, row),
    }
    return render(request, "decisions/show.html", context)


@require_POST
@page
def dismiss(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    restore = "restore" in request.POST
    if dismiss_decision(caller, uid, restore) is None:
        raise no_such_decision(uid)
    messages.success(request, "Restored." if restore else "Dismissed. It is no longer offered.")
    return redirect("decision", uid)


@page
def delete(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    decision = get_decision(caller, uid)
    if request.method != "POST":
        return render(request, "decisions/delete.html", {"decision": decision})
    delete_decisions(caller, [uid])
    messages.success(request, "Deleted.")
    return redirect("decisions")


def _links(caller: Caller, decision: DecisionData) -> list[tuple[str, Any]]:
    ends: dict[str, Any] = {**decision, "replaces": [decision["replaces"]]}
    named = [(label, uid) for name, label in _LINKS.items() for uid in ends[name] if uid]
    others = decisions_of(caller).only("uid", "scenario", "choice")
    by_uid = others.in_bulk([uid for _, uid in named], field_name="uid")
    return [(label, by_uid[uid]) for label, uid in named if uid in by_uid]


urlpatterns = [
    path("app/decisions/", index, name="decisions"),
    path("app/decisions/<slug:uid>/", show, name="decision"),
    path("app/decisions/<slug:uid>/dismiss/", dismiss, name="decision_dismiss"),
    path("app/decisions/<slug:uid>/delete/", delete, name="decision_delete"),
]

navigation.add(
    NavEntry(label="Decisions", icon="signpost", route="decisions", section="Memory", order=28)
)
