from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from core.ids import ID_LENGTH, new_id
from marketplace.models.listings import Listing
from memory.models import UNFINISHED, Collection, Job, Memory, Space
from skills.models import Skill


class Installation(models.Model):
    """A listing in someone's space. It outlives the listing, since the copy is theirs."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    listing = models.ForeignKey(Listing, models.SET_NULL, null=True, related_name="installations")
    user = models.ForeignKey(User, models.CASCADE, related_name="installations")
    space = models.ForeignKey(Space, models.CASCADE, related_name="installations")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    title = models.TextField(blank=True, help_text="The listing's, when it was last taken from.")
    handle = models.TextField(blank=True, help_text="The publisher's, while their account exists.")
    origin = models.TextField(blank=True, help_text="The label on all that came.")
    version = models.PositiveIntegerField(default=0, help_text="0 until anything has arrived.")
    collection = models.OneToOneField(
        Collection, models.CASCADE, null=True, blank=True, related_name="installation"
    )
    skill = models.OneToOneField(
        Skill, models.CASCADE, null=True, blank=True, related_name="installation"
    )
    job = models.ForeignKey(
        Job,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="Its last change, if that was too large for a request.",
    )

    # Added by `installations_of`.
    offered: int | None
    waiting: int
    held: int

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["listing", "space"], name="installation_once"),
            models.CheckConstraint(
                condition=Q(version=0, collection=None, skill=None)
                | Q(version__gt=0, collection__isnull=False, skill=None)
                | Q(version__gt=0, collection=None, skill__isnull=False),
                name="installation_whole_or_not_begun",
            ),
        ]

    def __str__(self) -> str:
        return self.uid

    @property
    def is_busy(self) -> bool:
        return self.job is not None and self.job.status in UNFINISHED


class InstalledItem(models.Model):
    """What became of one fact or rule of a listing.

    A rule's text lies here until it is accepted. No tool reads this table.
    """

    class Review(models.TextChoices):
        WAITING = "waiting"
        DECLINED = "declined"

    installation = models.ForeignKey(
        Installation, models.CASCADE, related_name="items", db_index=False
    )
    key = models.CharField(max_length=32)
    type = models.TextField()
    digest = models.CharField(
        max_length=32, blank=True, help_text="Of the item as published. Empty once it is withdrawn."
    )
    memory = models.ForeignKey(Memory, models.SET_NULL, null=True, blank=True, related_name="+")
    wording = models.UUIDField(null=True, blank=True, help_text="A hash of the text last stored.")
    dressing = models.CharField(
        max_length=32, blank=True, help_text="A hash of the title and tags last stored."
    )
    review = models.TextField(choices=Review, blank=True)
    title = models.TextField(blank=True)
    text = models.TextField(blank=True)
    tags = ArrayField(models.TextField(), default=list, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["installation", "key"], name="installed_item_once"),
            models.CheckConstraint(
                condition=Q(review="", text="") | (~Q(review="") & ~Q(text="")),
                name="installed_text_only_under_review",
            ),
        ]
        indexes = [
            models.Index(
                fields=["installation"], condition=Q(review="waiting"), name="installed_waiting"
            )
        ]

    def __str__(self) -> str:
        return self.key
