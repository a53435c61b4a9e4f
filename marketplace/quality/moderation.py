"""Reports, and what a moderator does about them."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field

from core import limits
from core.arguments import Arguments, Id
from core.caller import Caller
from core.errors import Conflict, Forbidden, NotFound
from marketplace.access import account_of, visible_listing
from marketplace.models import Listing, Report, Review
from marketplace.publishing.arguments import Prose


class Complaint(Arguments):
    reason: Report.Reason
    detail: Prose = Field("", description="Only moderators read it.")
    review: Id | None = Field(None, description="To report a comment, and not the listing.")


def reported_comment(listing: Listing, uid: str) -> Review:
    if review := listing.reviews.filter(uid=uid).exclude(comment="").first():
        return review
    raise NotFound("This listing has no such comment.")


def report(*, caller: Caller, uid: str, complaint: Complaint) -> Report:
    """Reporting the same thing again rewords the report that is still open."""
    user_id = account_of(caller)
    listing = visible_listing(user_id, uid)
    review = reported_comment(listing, complaint.review) if complaint.review else None
    if user_id == (review.user_id if review else listing.publisher.user_id):
        raise Forbidden("That is your own, so you can change or withdraw it yourself.")
    mine = Report.objects.filter(reporter=user_id, status=Report.Status.OPEN)
    if mine.exclude(listing=listing, review=review).count() >= limits.OPEN_REPORTS:
        raise Conflict(f"You have {limits.OPEN_REPORTS} reports open. Wait for a moderator.")
    said = {"reason": complaint.reason.value, "detail": complaint.detail}
    return Report.objects.update_or_create(
        said, listing=listing, review=review, reporter_id=user_id, status=Report.Status.OPEN.value
    )[0]


@transaction.atomic
def take_down(*, listing: Listing, moderator_id: int, note: str) -> None:
    """Installed copies stay, as they do when a listing is unpublished."""
    row = Listing.objects.filter(pk=listing.pk)
    row.update(status=Listing.Status.TAKEN_DOWN, moderator_note=note)
    _close(listing.reports.filter(review=None), Report.Status.UPHELD, moderator_id)


def reinstate(*, listing: Listing) -> None:
    """Its publisher may then publish it again."""
    row = Listing.objects.filter(pk=listing.pk, status=Listing.Status.TAKEN_DOWN)
    row.update(status=Listing.Status.UNPUBLISHED, moderator_note="")


@transaction.atomic
def remove_comment(*, review: Review, moderator_id: int) -> None:
    """Its stars go on counting."""
    Review.objects.filter(pk=review.pk).update(comment="", comment_removed=True)
    _close(review.reports.all(), Report.Status.UPHELD, moderator_id)


def dismiss(*, reports: QuerySet[Report], moderator_id: int) -> int:
    return _close(reports, Report.Status.DISMISSED, moderator_id)


def _close(reports: QuerySet[Report], status: str, moderator_id: int) -> int:
    return reports.filter(status=Report.Status.OPEN).update(
        status=status, resolved_at=timezone.now(), resolved_by=moderator_id
    )
