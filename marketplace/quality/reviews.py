"""Stars and comments: one for each account that installed a listing, and never its publisher's."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone
from pydantic import Field

from core.arguments import Arguments
from core.caller import Caller
from core.errors import Forbidden, NotFound
from marketplace.access import account_of, visible_listing
from marketplace.models import Listing, Review
from marketplace.publishing.arguments import Prose
from marketplace.publishing.checking import leaks_in, refuse_leaks


class Rating(Arguments):
    stars: int = Field(ge=1, le=5, strict=True)
    comment: Prose = Field("", description="Shown to all who see the listing, without your name.")


@dataclass(frozen=True, slots=True)
class Stars:
    counts: dict[int, int]
    """How many gave each number of stars, from 5 down."""

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def mean(self) -> float | None:
        return sum(s * n for s, n in self.counts.items()) / self.total if self.total else None


def stars_of(listing: Listing) -> Stars:
    given = dict(listing.reviews.values_list("stars").annotate(Count("pk")))
    return Stars({stars: given.get(stars, 0) for stars in range(5, 0, -1)})


def reviews_of(listing: Listing) -> QuerySet[Review]:
    return listing.reviews.order_by("-updated_at", "-pk")


def may_rate(user_id: int | None, listing: Listing) -> bool:
    """Who uninstalls keeps their rating, and may still change it."""
    if user_id in (None, listing.publisher.user_id):
        return False
    held = (listing.installations.filter(version__gt=0), listing.reviews.all())
    return any(rows.filter(user=user_id).exists() for rows in held)


def require_rater(user_id: int | None, listing: Listing) -> None:
    if listing.publisher.user_id == user_id:
        raise Forbidden("A publisher cannot rate their own listing.")
    if not may_rate(user_id, listing):
        raise Forbidden("Only those who installed a listing can rate it. Install it first.")


def rate(*, caller: Caller, uid: str, rating: Rating) -> Review:
    """A second rating replaces the first."""
    user_id = account_of(caller)
    listing = visible_listing(user_id, uid)
    require_rater(user_id, listing)
    refuse_leaks(leaks_in("the comment", rating.comment), "posted")
    values = {
        "stars": rating.stars,
        "comment": rating.comment,
        "version": listing.latest.number if listing.latest else 1,
        "updated_at": timezone.now(),
    }
    with transaction.atomic():
        review, _ = Review.objects.update_or_create(values, listing=listing, user_id=user_id)
        if review.comment_removed and review.comment:
            raise Forbidden("A moderator removed your comment here. You can still give stars.")
    return review


def withdraw_rating(*, caller: Caller, uid: str) -> None:
    user_id = account_of(caller)
    review = visible_listing(user_id, uid).reviews.filter(user=user_id).first()
    if review is None:
        raise NotFound("You have not rated this listing.")
    if review.comment_removed:
        # Its row is what keeps the comment from being posted again.
        raise Forbidden("A moderator has acted on this rating. You can still change its stars.")
    review.delete()
