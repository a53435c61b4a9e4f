from collections.abc import Iterator, Mapping
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from companion import feed, injecting, proposing, words
from companion.models import Event
from core import hooks
from core.arguments import parse_arguments
from core.caller import Caller
from core.errors import NotFound
from core.pages import EXAMPLES_SHOWN, Example, Matter, errors_on, page, submitted
from core.pages.fields import Line
from core.pages.visiting import at_home
from memory.arguments import Filters
from memory.reading.listing import list_memories
from memory.reading.scope import scope_of
from skills.format.names import slug

A_PAGE = 30


class ProposalForm(forms.Form):
    text = forms.CharField(max_length=1_000, widget=forms.Textarea({"rows": 3}))
    name = Line()
    level = forms.ChoiceField(
        required=False,
        choices=[
            ("standard", "Standard: at the start, and when it is relevant"),
            (words.MANDATORY, "Mandatory: with every prompt"),
            (words.SUGGESTION, "Suggestion: when it is relevant and there is room"),
        ],
    )
    everywhere = forms.BooleanField(required=False)


def _frame(request: HttpRequest, caller: Caller) -> dict[str, Any]:
    asked = parse_arguments(Filters, {"collection": request.GET.get("repository") or None})
    names = feed.events_of(caller).values_list("collection__name", flat=True).distinct()
    return {
        "repository": asked.collection,
        "repositories": sorted(names),
        "proposed": proposing.open_proposals(caller).count(),
    }


@page
def show_feed(request: HttpRequest, caller: Caller) -> HttpResponse:
    context = _frame(request, caller)
    events = feed.events_of(caller, context["repository"])
    shown = Paginator(feed.newest(events), A_PAGE).get_page(request.GET.get("page"))
    waiting = list(injecting.waiting_in(caller).values_list("memory__uid", flat=True))
    known = feed.memories_named(caller, [*waiting, *(u for each in shown for u in each.memories)])
    context |= {
        "page": shown,
        "events": [(each, [known[u] for u in each.memories if u in known]) for each in shown],
        "waiting": [known[uid] for uid in waiting if uid in known],
        "totals": feed.totals(events),
        "savings": feed.savings(events),
        "days": settings.COMPANION_DAYS,
    }
    return render(request, "companion/feed.html", context)


@page
def show_output(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    if event := feed.events_of(caller).filter(uid=uid, kind=Event.Kind.COMPRESSED).first():
        return render(request, "companion/output.html", {"event": event})
    raise NotFound("There is no such output.")


@page
def show_journal(request: HttpRequest, caller: Caller) -> HttpResponse:
    context = _frame(request, caller)
    kinds = [words.WORK_NOTE, words.LESSON, words.JOURNAL]
    scope = scope_of(caller, Filters(collection=context["repository"], kinds=kinds))
    cursor = request.GET.get("cursor")
    listed = list_memories(scope, status="current", pinned=None, limit=A_PAGE, cursor=cursor)
    return render(request, "companion/journal.html", context | {"listed": listed})


@page
def list_proposals(request: HttpRequest, caller: Caller) -> HttpResponse:
    context, found = _frame(request, caller), proposing.open_proposals(caller)
    if context["repository"]:
        found = found.filter(collection__name=context["repository"])
    context["page"] = Paginator(found, A_PAGE).get_page(request.GET.get("page"))
    return render(request, "companion/proposals.html", context)


@page
def settle_proposal(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    proposal = proposing.get_proposal(caller, uid)
    if "decline" in request.POST:
        proposing.decline(caller=caller, uid=uid)
        messages.success(request, "Declined. It will not be proposed again.")
        return redirect("companion_proposals")
    initial = {"text": proposal.text, "name": slug("".join(proposal.steps[-1:]))}
    form = ProposalForm(submitted(request), initial=initial)
    if form.is_valid():
        given = form.cleaned_data
        with errors_on(form):
            if not proposal.steps:
                del given["name"]
                return redirect("memory", proposing.accept_rule(caller=caller, uid=uid, **given))
            author = hooks.page_caller.provider(request)
            made = proposing.accept_playbook(
                caller=caller, author=author, uid=uid, name=given["name"] or "", text=given["text"]
            )
            with at_home():
                return redirect("skill", made)
    return render(request, "companion/proposal.html", {"proposal": proposal, "form": form})


@require_POST
@page
def inject(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    if "withdraw" in request.POST:
        injecting.withdraw(caller=caller, uid=uid)
        messages.success(request, "Taken back.")
    else:
        injecting.inject(caller=caller, uid=uid)
        messages.success(request, "It goes to your coding agent with its next prompt.")
    return redirect("companion")


def injectable(caller: Caller, memory: Mapping[str, Any]) -> dict[str, Any] | None:
    """Offered only where a companion has been heard from."""
    used = Event.objects.filter(collection__space__uid=memory["space"])
    return {} if not memory["owner"] and used.exists() else None


def waiting_proposals(caller: Caller) -> Iterator[Matter]:
    found = list(proposing.open_proposals(caller))
    yield Matter(
        title="Proposed rules and playbooks",
        icon="lightbulb",
        count=len(found),
        url=reverse("companion_proposals"),
        examples=[
            Example(
                text=each.text,
                url=reverse("companion_proposal", args=[each.uid]),
                where=each.collection.name,
                at=each.seen_at,
            )
            for each in found[:EXAMPLES_SHOWN]
        ],
    )
