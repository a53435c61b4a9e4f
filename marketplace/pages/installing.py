"""Choosing a space, and the pages of what is installed."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django_htmx.http import HttpResponseClientRefresh

from agents_app.services.agents import list_agents
from core.arguments import parse_arguments
from core.caller import Caller
from core.errors import Conflict, Forbidden
from core.pages import page, url_in, wants_fragment
from marketplace.access import account_of, visible_listing
from marketplace.installing import removing, services
from marketplace.installing.arguments import Shown, Verdict, Wanted
from marketplace.installing.finding import find_installation, list_installations, offered_release
from marketplace.models import Installation, InstalledItem
from marketplace.pages.frame import paged
from memory.rendering import counted
from skills.services import assigned_agents

INSTALLATIONS_A_PAGE = 25
ITEMS_A_PAGE = 100
_CHANGES = ("changed", "removed", "added")


@page
def install(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    listing = visible_listing(account_of(caller), uid)
    if request.method == "POST":
        wanted = parse_arguments(Wanted, _posted(request, "agent", "version"))
        try:
            made = services.install(caller=caller, listing=uid, wanted=wanted)
        except Conflict as error:
            messages.warning(request, error.message)
            return redirect("listing", uid)
        if made.version:
            messages.success(request, "Installed.")
        return redirect("installation", made.uid)
    here = list_installations(caller).filter(listing=listing, version__gt=0)
    taken = {each.space_id for each in here if not each.skill_id}
    spaces = [("", "Your own memory", caller.space.pk in taken)]
    spaces += [(each.uid, each.name, each.space_id in taken) for each in list_agents(caller)]
    context = {
        "listing": listing,
        "release": offered_release(account_of(caller), listing.pk),
        "spaces": spaces,
        "first_free": next((agent for agent, _, is_taken in spaces if not is_taken), None),
    }
    return render(request, "marketplace/installing/install.html", context)


@page
def installations(request: HttpRequest, caller: Caller) -> HttpResponse:
    rows = paged(request, list_installations(caller), INSTALLATIONS_A_PAGE)
    return render(request, "marketplace/installing/list.html", {"installations": rows})


@page
def show(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    found = find_installation(caller, uid)
    if wants_fragment(request):
        if not found.is_busy:
            return HttpResponseClientRefresh()
        return _render(request, "progress", found)
    context: dict[str, Any] = {
        "declined": found.items.filter(review=InstalledItem.Review.DECLINED).count(),
        "agents": assigned_agents(caller, found.skill) if found.skill else (),
    }
    if found.collection:
        space = None if found.space_id == caller.space.pk else found.space.uid
        query = urlencode({"collection": found.collection.name})
        context["memories_url"] = f"{url_in(space, 'memories')}?{query}"
    return _render(request, "show", found, **context)


@page
def review(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    found = find_installation(caller, uid)
    if found.skill:
        return redirect("skill_review", found.skill.uid)
    if request.method != "POST":
        rules = paged(request, services.rules_to_review(caller, found), ITEMS_A_PAGE)
        return _render(request, "review", found, rules=rules)
    verdict = parse_arguments(Verdict, _posted(request, "action", "version", "rules"))
    try:
        found = services.review(caller=caller, uid=uid, verdict=verdict)
    except Conflict as error:
        messages.warning(request, error.message)
    else:
        if not found.is_busy:
            messages.success(request, "Accepted." if verdict.action == "accept" else "Declined.")
    if found.waiting and not found.is_busy:
        return redirect(request.get_full_path())
    return redirect("installation", found.uid)


@page
def update(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    found = find_installation(caller, uid)
    if request.method == "POST":
        version = parse_arguments(Shown, _posted(request, "version")).version
        try:
            found = services.update(caller=caller, uid=uid, version=version)
        except (Conflict, Forbidden) as error:
            messages.warning(request, error.message)
            return redirect("installation_update", found.uid)
        if not found.is_busy:
            messages.success(request, f"Updated to version {found.version}.")
        return redirect("installation", found.uid)
    if not found.version or (found.offered or 0) <= found.version:
        return redirect("installation", found.uid)
    coming = services.preview_update(caller, found)
    items = sorted(coming.items, key=lambda each: _CHANGES.index(each.change))
    tally = Counter("left alone" if each.spared else each.change for each in items)
    rows = paged(request, items, ITEMS_A_PAGE)
    return _render(request, "update", found, update=coming, items=rows, tally=list(tally.items()))


@page
def uninstall(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    found = find_installation(caller, uid)
    if request.method != "POST":
        return _render(request, "uninstall", found, removal=removing.preview_removal(found))
    removal = removing.uninstall(caller=caller, uid=uid)
    kept = f" Kept in “{removal.collection}”: {counted(removal.kept)}." if removal.kept else ""
    messages.success(request, f"Uninstalled.{kept}")
    return redirect("installations")


def _posted(request: HttpRequest, *names: str) -> dict[str, str]:
    return {name: value for name in names if (value := request.POST.get(name))}


def _render(request: HttpRequest, name: str, found: Installation, **context: Any) -> HttpResponse:
    context |= {"installation": found, "own_page": reverse("installation", args=[found.uid])}
    return render(request, f"marketplace/installing/{name}.html", context)
