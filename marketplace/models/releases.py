from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from marketplace.models.listings import Listing
from memory.models import Memory


class Release(models.Model):
    """One version's contents. They never change, except that an erased memory's item goes."""

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="releases", db_index=False)
    number = models.PositiveIntegerField()
    notes = models.TextField(blank=True, help_text="What the publisher says has changed.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    facts = models.PositiveIntegerField(default=0)
    rules = models.PositiveIntegerField(default=0)
    files = models.PositiveIntegerField(default=0)
    size = models.PositiveIntegerField(default=0, help_text="Bytes of text.")
    teasers = ArrayField(models.TextField(), default=list, blank=True)
    consistency = models.FloatField(
        null=True, blank=True, help_text="From 0 to 1, as measured at publishing. A skill has none."
    )
    conflicting = models.PositiveIntegerField(default=0)
    repeating = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["listing", "number"], name="release_number")]

    def __str__(self) -> str:
        return f"Version {self.number}"


class Item(models.Model):
    """A fact, a rule or a skill's file. Only `type`, `title`, `text`, `tags` and `path` leave."""

    class Type(models.TextChoices):
        FACT = "semantic", "Fact"
        RULE = "procedural", "Rule"
        FILE = "file", "File"

    release = models.ForeignKey(Release, models.CASCADE, related_name="items", db_index=False)
    key = models.CharField(
        max_length=32, help_text="The same in every version, through edits and corrections."
    )
    type = models.TextField(choices=Type)
    title = models.TextField(blank=True)
    text = models.TextField()
    tags = ArrayField(models.TextField(), default=list, blank=True)
    path = models.TextField(blank=True, help_text="A file's name inside its skill.")
    memory = models.ForeignKey(
        Memory,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="The publisher's own, kept so that erasing it erases this.",
    )

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["release", "key"], name="item_once"),
            models.CheckConstraint(
                condition=Q(type__in=["semantic", "procedural"], path="")
                | (Q(type="file") & ~Q(path="")),
                name="item_never_an_event",
            ),
        ]

    def __str__(self) -> str:
        return self.key
