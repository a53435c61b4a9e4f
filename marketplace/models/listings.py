from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from core import limits
from core.ids import ID_LENGTH, new_id
from memory.models import Space
from orgs.models import Organisation


class Publisher(models.Model):
    """The public face of an account. Nothing else about the account is ever shown."""

    user = models.OneToOneField(User, models.CASCADE, related_name="publisher")
    handle = models.CharField(max_length=limits.HANDLE_CHARS, unique=True)
    name = models.CharField(max_length=limits.LISTING_TITLE_CHARS)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(handle__regex=r"^[a-z0-9]+(-[a-z0-9]+)*$"), name="publisher_handle"
            )
        ]

    def __str__(self) -> str:
        return f"@{self.handle}"


class Listing(models.Model):
    """What the marketplace shows. Its row is also the lock that orders its releases."""

    class Kind(models.TextChoices):
        MEMORIES = "memories", "Knowledge"
        SKILL = "skill", "Skill"

    class Visibility(models.TextChoices):
        PUBLIC = "public", "Public"
        UNLISTED = "unlisted", "Unlisted"
        ORGANISATION = "organisation", "One organisation"

    class Status(models.TextChoices):
        PUBLISHED = "published"
        UNPUBLISHED = "unpublished"
        TAKEN_DOWN = "taken_down", "Taken down"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    publisher = models.ForeignKey(Publisher, models.CASCADE, related_name="listings")
    kind = models.TextField(choices=Kind, default=Kind.MEMORIES.value)
    title = models.CharField(max_length=limits.LISTING_TITLE_CHARS)
    description = models.TextField(blank=True)
    tags = ArrayField(models.TextField(), default=list, blank=True)
    language = models.CharField(max_length=35, default="en")
    licence = models.CharField(max_length=40, default="CC-BY-4.0")
    visibility = models.TextField(choices=Visibility, default=Visibility.PUBLIC.value)
    organisation = models.ForeignKey(
        Organisation, models.CASCADE, null=True, blank=True, related_name="listings"
    )
    status = models.TextField(choices=Status, default=Status.PUBLISHED.value)
    moderator_note = models.TextField(blank=True, help_text="Its publisher reads this.")
    sample = models.BooleanField(default=False, help_text="Made by the demo.")
    latest = models.OneToOneField(
        "marketplace.Release", models.SET_NULL, null=True, editable=False, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    updated_at = models.DateTimeField(default=timezone.now, editable=False)

    # Where the next version is taken from. Only the publisher sees these.
    space = models.ForeignKey(Space, models.SET_NULL, null=True, blank=True, related_name="+")
    collection = models.CharField(max_length=limits.NAME_CHARS, blank=True)
    topics = ArrayField(models.CharField(max_length=ID_LENGTH), default=list, blank=True)
    skill = models.CharField(max_length=ID_LENGTH, blank=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(visibility="organisation", organisation__isnull=False)
                | Q(visibility__in=["public", "unlisted"], organisation=None),
                name="listing_audience",
            )
        ]

    def __str__(self) -> str:
        return self.title
