"""A listing's page is published, so it is plain. Its contents are opened like any memory."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from core.admin import ViewAdmin
from marketplace.models import Item, Listing, Publisher, Release
from marketplace.quality import moderation


def moderator(request: HttpRequest) -> int:
    return int(request.user.pk or 0)


def contents_link(listing: Listing) -> str:
    address = f"{reverse('admin:marketplace_item_changelist')}?release__exact={listing.latest_id}"
    return format_html('<a href="{}">Read its contents</a>', address) if listing.latest_id else ""


@admin.register(Publisher)
class PublisherAdmin(ViewAdmin):
    list_display = ["handle", "name", "user", "created_at"]
    list_select_related = ["user"]
    search_fields = ["handle", "name", "user__email"]
    editable_fields = ["name"]


@admin.register(Listing)
class ListingAdmin(ViewAdmin):
    list_display = ["title", "publisher", "kind", "visibility", "status", "updated_at", "contents"]
    list_select_related = ["publisher"]
    list_filter = ["status", "visibility", "kind"]
    search_fields = ["title", "uid__exact", "publisher__handle", "publisher__user__email"]
    plain_fields = ["description", "tags", "moderator_note"]
    editable_fields = ["moderator_note"]
    actions = ["take_down", "reinstate"]
    deletable = True

    @admin.display
    def contents(self, listing: Listing) -> str:
        return contents_link(listing)

    @admin.action(description="Take down the selected listings", permissions=["change"])
    def take_down(self, request: HttpRequest, chosen: QuerySet[Listing]) -> None:
        for listing in chosen:
            note = listing.moderator_note
            moderation.take_down(listing=listing, moderator_id=moderator(request), note=note)
            self.log_change(request, listing, "Taken down.")
        self.message_user(request, "Taken down. Installed copies stay.")

    @admin.action(description="Let their publishers publish them again", permissions=["change"])
    def reinstate(self, request: HttpRequest, chosen: QuerySet[Listing]) -> None:
        for listing in chosen.filter(status=Listing.Status.TAKEN_DOWN):
            moderation.reinstate(listing=listing)
            self.log_change(request, listing, "Reinstated.")
        self.message_user(request, "They are now unpublished, and may be published again.")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        lines = [f"{listing}, with its versions, ratings and reports" for listing in objs]
        return lines, {"listings": len(lines)}, set(), []


@admin.register(Release)
class ReleaseAdmin(ViewAdmin):
    list_display = ["listing", "number", "facts", "rules", "files", "consistency", "created_at"]
    list_select_related = ["listing"]
    search_fields = ["listing__title", "listing__uid__exact"]
    plain_fields = ["notes"]


@admin.register(Item)
class ItemAdmin(ViewAdmin):
    list_display = ["key", "type"]
    search_fields = ["key__exact", "release__listing__uid__exact"]
