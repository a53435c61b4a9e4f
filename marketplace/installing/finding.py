"""A person's installations, and what each is waiting for."""

from typing import Any

from django.db.models import Count, F, IntegerField, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from core.arguments import storable
from core.caller import Caller
from core.errors import Conflict, Forbidden, NotFound
from core.ids import bare_id
from marketplace.access import account_of, listed, on_offer
from marketplace.models import Installation, InstalledItem, Listing, Release
from memory.models import JobStatus

WAITING = InstalledItem.Review.WAITING


def installations_of(user_id: int | None) -> QuerySet[Any]:
    """With `offered` (the newest version that may be had, or None), `waiting` and `held`."""
    releases = _on_offer(user_id).filter(pk=OuterRef("listing"))
    mine: QuerySet[Any] = Installation.objects.filter(user=user_id or 0)
    return (
        mine.select_related("listing", "collection", "skill", "job", "space__agent")
        .defer("job__options", "skill__vector")
        .annotate(
            offered=Subquery(releases.values("latest__number")),
            waiting=_count(review=WAITING),
            held=_count(memory__isnull=False),
        )
        .order_by("-pk")
    )


def list_installations(caller: Caller) -> QuerySet[Installation]:
    return installations_of(account_of(caller))


def find_installation(caller: Caller, uid: str) -> Installation:
    if found := list_installations(caller).filter(uid=bare_id(storable(uid))).first():
        return found
    raise no_such_installation()


def no_such_installation() -> NotFound:
    return NotFound("There is no such installation.")


def outdated(installations: QuerySet[Installation]) -> QuerySet[Installation]:
    """Of those from `installations_of`."""
    return installations.filter(version__gt=0, version__lt=F("offered"))


def status_of(installation: Installation) -> str:
    if installation.is_busy:
        return "working"
    failed = installation.job and installation.job.status == JobStatus.FAILED
    return "failed" if failed or not installation.version else "ready"


def offered_release(user_id: int, listing_id: int | None, version: int | None = None) -> Release:
    """The newest, which must be `version` if that is given."""
    listing = _on_offer(user_id).filter(pk=listing_id or 0).first()
    if listing is None or listing.latest is None or not on_offer(listing):
        raise Forbidden("That listing is no longer on offer. What was installed from it stays.")
    if version not in (None, listing.latest.number):
        raise Conflict(
            f"The listing is now at version {listing.latest.number}, not {version}, so nothing "
            "was changed. Look at that version first."
        )
    listing.latest.listing = listing
    return listing.latest


def _on_offer(user_id: int | None) -> QuerySet[Listing]:
    unlisted = Listing.objects.filter(
        visibility=Listing.Visibility.UNLISTED,
        status=Listing.Status.PUBLISHED,
        publisher__user__is_active=True,
    )
    return listed(user_id) | unlisted


def _count(**conditions: object) -> Coalesce:
    items = InstalledItem.objects.filter(installation=OuterRef("pk"), **conditions)
    counted = items.values("installation").annotate(n=Count("pk")).values("n")
    return Coalesce(Subquery(counted), 0, output_field=IntegerField())
