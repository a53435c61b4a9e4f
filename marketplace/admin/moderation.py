"""The moderation queue: open reports, oldest first."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from core.admin import ViewAdmin
from marketplace.admin.listings import contents_link, moderator
from marketplace.models import Report, Review
from marketplace.quality import moderation


class Queue(admin.SimpleListFilter):
    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [*Report.Status.choices, ("all", "All")]

    def value(self) -> str:
        return super().value() or Report.Status.OPEN.value

    def choices(self, changelist: Any) -> Iterator[Any]:
        # Less the first, which would say "All" for having no filter.
        return iter(list(super().choices(changelist))[1:])

    def queryset(self, request: HttpRequest, queryset: QuerySet[Report]) -> QuerySet[Report]:
        return queryset if self.value() == "all" else queryset.filter(status=self.value())


@admin.register(Report)
class ReportAdmin(ViewAdmin):
    list_display = ["created_at", "listing", "about", "reason", "said", "reporter", "status"]
    list_select_related = ["listing", "review", "reporter"]
    list_filter = [Queue, "reason"]
    ordering = ["pk"]
    search_fields = ["listing__title", "listing__uid__exact", "reporter__email"]
    plain_fields = ["detail"]
    actions = ["take_down", "remove_comment", "dismiss"]

    def has_moderate_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("marketplace.change_report")

    @admin.display
    def about(self, report: Report) -> str:
        if report.review is None:
            return contents_link(report.listing)
        return f"The comment “{report.review.comment[:300]}”"

    @admin.display(description="Details")
    def said(self, report: Report) -> str:
        return report.detail[:300]

    @admin.action(description="Take down the reported listings", permissions=["moderate"])
    def take_down(self, request: HttpRequest, chosen: QuerySet[Report]) -> None:
        reports = list(chosen.filter(review=None))
        for each in reports:
            note = f"The report said: {each.get_reason_display().lower()}."
            moderation.take_down(listing=each.listing, moderator_id=moderator(request), note=note)
            self.log_change(request, each, "Took the listing down.")
        self._tell(request, len(reports), "Taken down. Installed copies stay.", "a listing")

    @admin.action(description="Remove the reported comments", permissions=["moderate"])
    def remove_comment(self, request: HttpRequest, chosen: QuerySet[Report]) -> None:
        reported = [(each, each.review) for each in chosen if each.review]
        for each, review in reported:
            moderation.remove_comment(review=review, moderator_id=moderator(request))
            self.log_change(request, each, "Removed the comment.")
        self._tell(request, len(reported), "Removed. Their stars still count.", "a comment")

    @admin.action(description="Dismiss the selected reports", permissions=["moderate"])
    def dismiss(self, request: HttpRequest, chosen: QuerySet[Report]) -> None:
        count = moderation.dismiss(reports=chosen, moderator_id=moderator(request))
        self.message_user(request, f"Dismissed {count:,}.")

    def _tell(self, request: HttpRequest, count: int, done: str, subject: str) -> None:
        if count:
            self.message_user(request, done)
        else:
            self.message_user(request, f"None of those is about {subject}.", messages.WARNING)


@admin.register(Review)
class ReviewAdmin(ViewAdmin):
    list_display = ["listing", "user", "stars", "comment", "comment_removed", "updated_at"]
    list_select_related = ["listing", "user"]
    search_fields = ["comment", "listing__title", "listing__uid__exact", "user__email"]
    plain_fields = ["comment"]
    actions = ["remove_comment"]
    deletable = True

    def has_moderate_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("marketplace.change_review")

    @admin.action(description="Remove the selected comments", permissions=["moderate"])
    def remove_comment(self, request: HttpRequest, chosen: QuerySet[Review]) -> None:
        for review in chosen:
            moderation.remove_comment(review=review, moderator_id=moderator(request))
            self.log_change(request, review, "Removed the comment.")
        self.message_user(request, "Removed. Their stars still count.")
