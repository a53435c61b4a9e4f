"""The pages that anyone may open. They are given releases' figures and teasers, never items."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from core.arguments import parse_arguments
from core.pages import wants_fragment
from marketplace import browsing
from marketplace.access import on_offer, visible_listing
from marketplace.models import Listing
from marketplace.pages.forms import LANGUAGES, RatingForm
from marketplace.pages.frame import given, open_page, paged
from marketplace.publishing.arguments import LICENCES
from marketplace.quality import reviews

CARDS_A_PAGE = 18
REVIEWS_A_PAGE = 10
VERSIONS_SHOWN = 8


@open_page
def shop(request: HttpRequest, viewer: int | None) -> HttpResponse:
    asked = given(request, "q", "tag", "kind", "sort")
    wanted = parse_arguments(browsing.Search, asked)
    context = {
        "wanted": wanted,
        "narrowed": bool(asked.keys() - {"sort"}),
        "listings": paged(request, browsing.search(viewer, wanted), CARDS_A_PAGE),
        "sorts": browsing.SORTS,
        "tags": browsing.popular_tags(viewer),
    }
    name = "parts/results" if wants_fragment(request) else "shop"
    return render(request, f"marketplace/{name}.html", context)


@open_page
def publisher(request: HttpRequest, viewer: int | None, handle: str) -> HttpResponse:
    found = browsing.visible_publisher(viewer, handle)
    listings = browsing.search(viewer, browsing.Search(publisher=found.handle))
    context = {"publisher": found, "listings": paged(request, listings, CARDS_A_PAGE)}
    return render(request, "marketplace/publisher.html", context)


@open_page
def show_listing(request: HttpRequest, viewer: int | None, uid: str) -> HttpResponse:
    return render_listing(request, visible_listing(viewer, uid))


def render_listing(
    request: HttpRequest, listing: Listing, form: RatingForm | None = None
) -> HttpResponse:
    viewer = request.user.pk
    own = listing.reviews.filter(user=viewer).first() if viewer else None
    if form is None:
        form = RatingForm(initial={"stars": own.stars, "comment": own.comment} if own else {})
    commented = reviews.reviews_of(listing).exclude(comment="")
    context: dict[str, Any] = {
        "listing": browsing.figured(listing),
        "offered": on_offer(listing),
        "is_mine": listing.publisher.user_id == viewer,
        "address": request.build_absolute_uri(reverse("listing", args=[listing.uid])),
        "language": LANGUAGES.get(listing.language.lower(), listing.language),
        "licence": LICENCES.get(listing.licence, listing.licence),
        "releases": listing.releases.order_by("-number")[:VERSIONS_SHOWN],
        "stars": reviews.stars_of(listing),
        "reviews": paged(request, commented, REVIEWS_A_PAGE),
        "own_review": own,
        "rating_form": form if reviews.may_rate(viewer, listing) else None,
    }
    response = render(request, "marketplace/listing.html", context)
    if listing.visibility != Listing.Visibility.PUBLIC:
        response["X-Robots-Tag"] = "noindex, nofollow"
    return response
