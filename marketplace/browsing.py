"""Finding listings. Nothing here reads an item, so no search can tell what one says."""

from collections import Counter
from typing import Any, Literal

from django.db.models import Avg, Count, F, OuterRef, Q, QuerySet, Subquery, Sum, Value
from django.db.models.functions import Coalesce, Lower
from pydantic import Field

from core import limits
from core.arguments import Arguments, Name
from core.errors import NotFound
from marketplace.access import Viewer, listed
from marketplace.models import Installation, Listing, Publisher, Review

SORTS = {"popular": "Most installed", "stars": "Best rated", "recent": "Newest", "title": "Title"}
_ORDERS: dict[str, list[Any]] = {
    "popular": ["-installs", "-updated_at"],
    "stars": [F("standing").desc(nulls_last=True), "-updated_at"],
    "recent": ["-updated_at"],
    "title": [Lower("title")],
}
_SEARCHED = ("title", "description", "tags", "publisher__name", "publisher__handle")
_WORDS_SEARCHED = 10
# As if each listing also had this many ratings of three stars: one rave does not top the list.
_PRIOR_RATINGS = 2


class Search(Arguments):
    q: str = Field("", max_length=limits.NAME_CHARS, description="Words that must all occur.")
    tag: Name | None = None
    kind: Literal["memories", "skill"] | None = None
    language: Name | None = None
    publisher: Name | None = Field(None, description="A handle.")
    sort: Literal["popular", "stars", "recent", "title"] = "popular"


def search(viewer: Viewer, wanted: Search) -> QuerySet[Listing]:
    found = listed(viewer)
    for word in wanted.q.split()[:_WORDS_SEARCHED]:
        anywhere = [Q(**{f"{name}__icontains": word.lstrip("@#")}) for name in _SEARCHED]
        found = found.filter(Q(*anywhere, _connector=Q.OR))
    exact = {
        "tags__contains": wanted.tag and [wanted.tag.lower()],
        "kind": wanted.kind,
        "language__iexact": wanted.language,
        "publisher__handle": wanted.publisher and wanted.publisher.lower(),
    }
    found = found.filter(**{name: value for name, value in exact.items() if value})
    return with_figures(found).order_by(*_ORDERS[wanted.sort], "-pk")


def own_listings(user_id: int) -> QuerySet[Listing]:
    mine = Listing.objects.filter(publisher__user=user_id).order_by("-updated_at", "-pk")
    return with_figures(mine.select_related("publisher", "latest", "organisation"))


def with_figures(listings: QuerySet[Listing]) -> QuerySet[Listing]:
    """Adds `installs` (accounts other than the publisher's), `ratings` and `stars`."""
    installed = Installation.objects.filter(listing=OuterRef("pk"), version__gt=0)
    by_others = installed.exclude(user=OuterRef("publisher__user")).values("listing")
    reviews = Review.objects.filter(listing=OuterRef("pk")).values("listing")
    tempered = (Sum("stars") + Value(3.0 * _PRIOR_RATINGS)) / (Count("pk") + _PRIOR_RATINGS)
    return listings.annotate(
        installs=Coalesce(_figure(by_others, Count("user", distinct=True)), 0),
        ratings=Coalesce(_figure(reviews, Count("pk")), 0),
        stars=_figure(reviews, Avg("stars")),
    ).alias(standing=_figure(reviews, tempered))


def figured(listing: Listing) -> Listing:
    row = Listing.objects.filter(pk=listing.pk)
    return with_figures(row.select_related("publisher", "latest", "organisation")).get()


def popular_tags(viewer: Viewer, most: int = 14) -> list[tuple[str, int]]:
    counts = Counter(tag for tags in listed(viewer).values_list("tags", flat=True) for tag in tags)
    return sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:most]


def visible_publisher(viewer: Viewer, handle: str) -> Publisher:
    """One with nothing that this viewer could find has no page."""
    if listing := listed(viewer).filter(publisher__handle=handle).first():
        return listing.publisher
    raise NotFound("There is no such publisher.")


def _figure(grouped: QuerySet[Any, Any], aggregate: Any) -> Subquery:
    return Subquery(grouped.annotate(figure=aggregate).values("figure"))
