"""Sharing a memory, and looking after what one has shared."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from core import registry
from core.caller import Caller
from core.pages import errors_on, page, submitted
from orgs import shares
from orgs.models import Share
from orgs.pages.panels import targets
from orgs.places import names_of
from orgs.services import sharing, withdrawing

SHARES_A_PAGE = 50
OUTDATED_SHOWN = 20


class ShareForm(forms.Form):
    to = forms.CharField(error_messages={"required": "Choose where it goes."})
    answerable = forms.BooleanField(required=False)


@page
def share(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    memory = registry.call(caller, "memory_get", {"id": uid}).data
    form = ShareForm(submitted(request))
    if form.is_valid():
        with errors_on(form):
            # Left unticked, it must not undo a colleague's mark on the same words.
            marked = {"answerable": True} if form.cleaned_data["answerable"] else {}
            asked = {"id": memory["id"], "to": form.cleaned_data["to"], **marked}
            _tell(request, registry.call(caller, "memory_share", asked).data)
            return redirect("memory", memory["id"])
    places = targets(caller, memory)
    return render(request, "orgs/share.html", {"form": form, "memory": memory, "places": places})


@page
def shared_by_you(request: HttpRequest, caller: Caller) -> HttpResponse:
    current = shares.own(caller).filter(memory__status="current").order_by("-pk")
    pages = Paginator(current.select_related("memory", "organisation", "agent"), SHARES_A_PAGE)
    shown = pages.get_page(request.GET.get("page"))
    outdated = list(
        shares.outdated(caller).select_related("original__successor", "agent")[:OUTDATED_SHOWN]
    )
    names = names_of(each.memory.space_id for each in [*shown, *outdated])
    readable = {space.pk for space in caller.shared}

    def row(each: Share) -> dict[str, object]:
        space_id = each.memory.space_id
        return {
            "share": each,
            "where": names[space_id],
            "text": shares.text_for_sharer(each, readable),
            "readable": space_id in readable,
        }

    context = {
        "pages": shown,
        "rows": [row(each) for each in shown],
        "outdated": [
            row(each) | {"newest": shares.readable_version(each, caller)} for each in outdated
        ],
    }
    return render(request, "orgs/shared.html", context)


@require_POST
@page
def renew(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    if "leave" in request.POST:
        sharing.leave_as_is(caller=caller, uid=uid)
        messages.success(request, "Left as it is. Its readers still see that it is outdated.")
    else:
        shared = sharing.share_new_version(caller=caller, uid=uid)
        _tell(request, {**shared.added, "to": [shared.place.name]})
    return redirect("shared")


@page
def withdraw(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    if request.method == "POST":
        names = registry.call(caller, "memory_share", {"id": uid, "withdraw": True}).data["to"]
        messages.success(request, f"Withdrawn from {', '.join(names)}.")
        return redirect("shared")
    chosen = withdrawing.withdrawable(caller, uid)
    copy = chosen[0].memory
    context = {
        "where": ", ".join(names_of(each.memory.space_id for each in chosen).values()),
        "text": shares.text_for_sharer(chosen[0], {space.pk for space in caller.shared}),
        "stays": copy.origin is None or copy.shares.exclude(pk__in=[c.pk for c in chosen]).exists(),
    }
    return render(request, "orgs/withdraw.html", context)


@require_POST
@page
def mark(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    asked = {"id": uid, "answerable": request.POST.get("answerable") == "true"}
    marked = registry.call(caller, "memory_share", asked).data
    messages.success(request, f"It is {'now' if marked['answerable'] else 'not'} answerable.")
    return redirect("memory", marked["id"])


def _tell(request: HttpRequest, result: Mapping[str, Any]) -> None:
    where = ", ".join(result["to"])
    if result["status"] == "dismissed":
        messages.warning(request, f"Not shared: {where} has dismissed this memory.")
    elif result["superseded"]:
        messages.success(request, f"Shared with {where}, in place of the earlier copy.")
    elif result["status"] == "duplicate":
        messages.success(request, f"{where} already had this.")
    else:
        messages.success(request, f"Shared with {where}.")
