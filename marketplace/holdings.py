"""An account's part in the marketplace, for its export and its deletion; and old reports."""

from collections.abc import Iterator

from django.conf import settings
from django.db.models import F

from core import hooks
from core.holdings import Consequence, Exported, Goes, Records, Stays
from core.purging import purge_older
from marketplace.models import Installation, Item, Listing, Publisher, Release, Report, Review
from memory.rendering import counted


@hooks.account_exporting.register
def export(user_id: int) -> Iterator[Exported]:
    of_listing = {"listing_uid": F("listing__uid")}
    of_release = {"listing_uid": F("release__listing__uid"), "version": F("release__number")}
    described = ("title", "description", "tags", "language", "licence", "visibility", "status")
    for name, rows in {
        "publisher": Publisher.objects.filter(user=user_id).values("handle", "name", "created_at"),
        "listings": Listing.objects.filter(publisher__user=user_id).values(
            "uid", "kind", *described, "moderator_note", "created_at"
        ),
        "versions": Release.objects.filter(listing__publisher__user=user_id).values(
            "number", "notes", "created_at", **of_listing
        ),
        "items": Item.objects.filter(release__listing__publisher__user=user_id).values(
            "type", "title", "text", "tags", "path", **of_release
        ),
        "installations": Installation.objects.filter(user=user_id).values(
            "title", "handle", "version", "created_at"
        ),
        "reviews": Review.objects.filter(user=user_id).values(
            "stars", "comment", "version", "updated_at", **of_listing
        ),
        "reports": Report.objects.filter(reporter=user_id).values(
            "reason", "detail", "status", "created_at", **of_listing
        ),
    }.items():
        yield Records(f"marketplace/{name}", rows.order_by("pk").iterator())


@hooks.account_consequences.register
def consequences(user_id: int) -> Iterator[Consequence]:
    if count := Listing.objects.filter(publisher__user=user_id).count():
        yield Goes(f"{counted(count, 'listing', 'listings')} in the marketplace, and your handle")
    if count := Review.objects.filter(user=user_id).count():
        yield Goes(counted(count, "review that you wrote", "reviews that you wrote"))
    installed = Installation.objects.filter(listing__publisher__user=user_id).exclude(user=user_id)
    if count := installed.count():
        copies = counted(count, "copy", "copies")
        yield Stays(f"{copies} that others installed from your listings, without your handle")


@hooks.housekeeping.register
def drop_settled_reports() -> None:
    purge_older(Report.objects.all(), "resolved_at", settings.AUDIT_DAYS)
