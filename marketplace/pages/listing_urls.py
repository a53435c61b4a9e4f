"""The routes of browsing, publishing and rating."""

from django.urls import path, re_path

from core.ids import ID_LENGTH
from core.pages import MemoryPanel, NavEntry, memory_panels, navigation
from marketplace.pages import browsing, marking, opinions, publishing

_LISTING = rf"^marketplace/(?P<uid>[a-z2-7]{{{ID_LENGTH}}})/"

urlpatterns = [
    path("marketplace/", browsing.shop, name="marketplace"),
    path("marketplace/by/<slug:handle>/", browsing.publisher, name="publisher"),
    path("marketplace/mine/", publishing.mine, name="my_listings"),
    path("marketplace/publish/", publishing.publish, name="publish"),
    path("marketplace/marks/", marking.marks, name="marks"),
    path("marketplace/marks/<slug:space>/<slug:uid>/", marking.mark_one, name="mark_memory"),
    re_path(rf"{_LISTING}$", browsing.show_listing, name="listing"),
    re_path(rf"{_LISTING}publish/$", publishing.new_version, name="listing_publish"),
    re_path(rf"{_LISTING}unpublish/$", publishing.unpublish, name="listing_unpublish"),
    re_path(rf"{_LISTING}delete/$", publishing.delete, name="listing_delete"),
    re_path(rf"{_LISTING}rate/$", opinions.rate, name="listing_rate"),
    re_path(rf"{_LISTING}report/$", opinions.report, name="listing_report"),
]

navigation.add(
    NavEntry(label="Marketplace", icon="store", route="marketplace", section="Library", order=300)
)
memory_panels.add(
    MemoryPanel(
        template="marketplace/parts/mark.html",
        context=marking.panel,
        order=300,
        place="side",
        on_visits=True,
    )
)
