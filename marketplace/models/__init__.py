from marketplace.models.installations import Installation, InstalledItem
from marketplace.models.listings import Listing, Publisher
from marketplace.models.opinions import Report, Review
from marketplace.models.releases import Item, Release

__all__ = [
    "Installation",
    "InstalledItem",
    "Item",
    "Listing",
    "Publisher",
    "Release",
    "Report",
    "Review",
]
