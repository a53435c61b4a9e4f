"""A publisher's pages: choose, describe, preview, publish; unpublish and delete."""

from typing import Any

from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from agents_app.services.agents import list_agents
from core.arguments import parse_arguments
from core.caller import Caller
from core.errors import FerneryError
from core.pages import errors_on, page, submitted
from marketplace import browsing
from marketplace.access import account_of, own_listing
from marketplace.models import Listing, Publisher
from marketplace.pages.forms import LANGUAGES, ListingForm
from marketplace.pages.frame import given, paged
from marketplace.pages.marking import collections_of, topics_of
from marketplace.publishing import releasing
from marketplace.publishing.arguments import LICENCES, Confirmed, Proposal, Source
from marketplace.publishing.drafts import source_of
from marketplace.publishing.skills import publishable_skills
from marketplace.publishing.sources import select
from memory.models import Topic
from orgs.reach import standings
from skills.services import find_skill

LISTINGS_A_PAGE = 25
FLAWS_SHOWN = 10


@page
def mine(request: HttpRequest, caller: Caller) -> HttpResponse:
    listings = paged(request, browsing.own_listings(account_of(caller)), LISTINGS_A_PAGE)
    return render(request, "marketplace/mine.html", {"listings": listings})


@page
def publish(request: HttpRequest, caller: Caller) -> HttpResponse:
    asked = parse_arguments(Proposal, given(request, "agent", "collection", "topics", "skill"))
    if asked.skill:
        skill = find_skill(caller, asked.skill)
        initial = {"title": skill.name, "description": skill.description}
        return _compose(request, caller, None, {"skill": skill.uid}, initial)
    if asked.collection:
        place = {"agent": asked.agent, "collection": asked.collection}
        return _compose(request, caller, None, place, {"topics": asked.topics or []})
    context = {
        "source": asked,
        "agents": list_agents(caller),
        "collections": collections_of(caller, asked.agent),
        "skills": publishable_skills(caller),
    }
    return render(request, "marketplace/choose.html", context)


@page
def new_version(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    listing = own_listing(caller, uid)
    kept = ["title", "description", "tags", "language", "licence", "visibility", "topics"]
    initial = model_to_dict(listing, kept)
    initial["organisation"] = listing.organisation and listing.organisation.uid
    place = {"skill": listing.skill} if listing.skill else dict(source_of(listing))
    place.pop("topics", None)
    return _compose(request, caller, listing, place, initial)


def _compose(
    request: HttpRequest,
    caller: Caller,
    listing: Listing | None,
    place: dict[str, Any],
    initial: dict[str, Any],
) -> HttpResponse:
    """The form, which a POST turns into the preview, and a POST with its digest publishes."""
    topics: list[Topic] = []
    if "skill" not in place:
        collection = select(caller, Source(**place)).collection
        topics = topics_of(collection, initial["topics"])
    if publisher := Publisher.objects.filter(user=caller.user_id).first():
        initial |= {"handle": publisher.handle, "publisher_name": publisher.name}
    form = ListingForm(
        submitted(request),
        initial={"language": "en", "visibility": "public"} | initial,
        topics=topics,
        standings=[each for each in standings(caller) if each.writes],
    )
    context = {"form": form, "listing": listing, "place": place, "topics": topics}
    if form.is_valid() and "edit" not in request.POST:
        with errors_on(form):
            return _preview(request, caller, listing, form.arguments() | place, context)
    regrouped = set(initial.get("topics", ())) - {topic.uid for topic in topics}
    return render(request, "marketplace/publish.html", context | {"regrouped": regrouped})


def _preview(
    request: HttpRequest,
    caller: Caller,
    listing: Listing | None,
    arguments: dict[str, Any],
    context: dict[str, Any],
) -> HttpResponse:
    uid, refusal = listing.uid if listing else None, None
    if digest := request.POST.get("digest"):
        try:
            confirmed = parse_arguments(Confirmed, arguments | {"digest": digest})
            made = releasing.publish(caller=caller, proposal=confirmed, listing=uid)
        except FerneryError as error:
            refusal = error.message
        else:
            messages.success(request, f"Published “{made.title}”.")
            return redirect("listing", made.uid)
    proposal = parse_arguments(Proposal, arguments)
    shown = releasing.preview(caller=caller, proposal=proposal, listing=uid)
    draft, flaws = shown.draft, shown.consistency.flaws if shown.consistency else []
    more = {
        "preview": shown,
        "draft": draft,
        "refusal": refusal,
        "space": draft.selection.collection.space.uid
        if draft.selection and proposal.agent
        else None,
        "language": LANGUAGES.get(draft.details.language.lower(), draft.details.language),
        "licence": LICENCES[draft.details.licence],
        "flaws": [(f, draft.pieces[f.earlier], draft.pieces[f.later]) for f in flaws[:FLAWS_SHOWN]],
    }
    return render(request, "marketplace/preview.html", context | more)


@page
def unpublish(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    listing = browsing.figured(own_listing(caller, uid))
    if request.method != "POST":
        return render(request, "marketplace/unpublish.html", {"listing": listing})
    releasing.unpublish(caller=caller, uid=uid)
    messages.success(request, f"Unpublished “{listing.title}”. Installed copies stay.")
    return redirect("my_listings")


@page
def delete(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    listing = browsing.figured(own_listing(caller, uid))
    if request.method != "POST":
        return render(request, "marketplace/delete.html", {"listing": listing})
    releasing.delete_listing(caller=caller, uid=uid)
    messages.success(request, f"Deleted “{listing.title}”. Installed copies stay.")
    return redirect("my_listings")
