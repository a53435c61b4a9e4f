"""An erased memory leaves every version of every listing. Installed copies are their owners'."""

from collections.abc import Sequence

from marketplace.models import Item, Listing, Release
from marketplace.publishing.contents import counts_of, piece_of
from marketplace.publishing.teasers import teasable, teaser


def erase_items(memory_pks: Sequence[int]) -> None:
    items = Item.objects.filter(memory__in=memory_pks)
    if not (touched := set(items.values_list("release", flat=True))):
        return
    releases = Release.objects.filter(pk__in=touched)
    listings = Listing.objects.filter(pk__in=releases.values("listing"))
    list(listings.order_by("pk").select_for_update(no_key=True))
    items.delete()
    for release in releases:
        left = [piece_of(item) for item in release.items.all()]
        # No teaser takes the place of one that goes: nobody previewed it.
        still_said = set(map(teaser, teasable(left)))
        teasers = [each for each in release.teasers if each in still_said]
        releases.filter(pk=release.pk).update(teasers=teasers, **counts_of(left))
        if not left:
            emptied = listings.filter(latest=release, status=Listing.Status.PUBLISHED)
            emptied.update(status=Listing.Status.UNPUBLISHED)
