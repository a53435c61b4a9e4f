from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from core.ids import ID_LENGTH, new_id
from marketplace.models.listings import Listing


class Review(models.Model):
    """Stars and a comment, from an account that installed the listing."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    listing = models.ForeignKey(Listing, models.CASCADE, related_name="reviews", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="listing_reviews")
    stars = models.PositiveSmallIntegerField()
    comment = models.TextField(blank=True)
    version = models.PositiveIntegerField(help_text="The listing's latest when it was written.")
    updated_at = models.DateTimeField(default=timezone.now, editable=False)
    comment_removed = models.BooleanField(
        default=False, help_text="A moderator removed its comment, and it cannot have another."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["listing", "user"], name="review_once"),
            models.CheckConstraint(condition=Q(stars__range=(1, 5)), name="review_stars"),
        ]

    def __str__(self) -> str:
        return self.uid


class Report(models.Model):
    """A complaint about a listing, or about one comment on it. Open ones are the queue."""

    class Reason(models.TextChoices):
        PERSONAL = "personal", "It holds personal data or secrets"
        HARMFUL = "harmful", "It is harmful, or tries to take over agents"
        MISLEADING = "misleading", "It is false or misleading"
        RIGHTS = "rights", "It is someone else's work"
        SPAM = "spam", "It is spam or abuse"
        OTHER = "other", "Something else"

    class Status(models.TextChoices):
        OPEN = "open"
        UPHELD = "upheld"
        DISMISSED = "dismissed"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    listing = models.ForeignKey(Listing, models.CASCADE, related_name="reports")
    review = models.ForeignKey(
        Review, models.CASCADE, null=True, blank=True, related_name="reports"
    )
    reporter = models.ForeignKey(User, models.CASCADE, related_name="listing_reports")
    reason = models.TextField(choices=Reason)
    detail = models.TextField(blank=True)
    status = models.TextField(choices=Status, default=Status.OPEN.value)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    resolved_at = models.DateTimeField(null=True, blank=True)
    resolved_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["listing", "review", "reporter"],
                condition=Q(status="open"),
                nulls_distinct=False,
                name="report_open_once",
            )
        ]

    def __str__(self) -> str:
        return f"Report {self.uid}"
