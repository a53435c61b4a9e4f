from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q

from memory.models.jobs import Job
from memory.models.memories import Memory
from memory.models.spaces import Collection


class Product(models.Model):
    """One thing that consolidation did: the journal by which a run is undone.

    It holds ids and hashes only. It outlives a memory that the owner deleted, so that the same
    inputs do not make it again.
    """

    class Kind(models.TextChoices):
        EPISODE = "episode"
        FACT = "fact"
        PROFILE = "profile"
        GROUP = "group"
        ARCHIVE = "archive"
        # By a language model.
        NOTE = "note"
        MERGE = "merge"
        SUMMARY = "summary"
        TOPIC = "topic"

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    kind = models.TextField(choices=Kind)
    subject = models.UUIDField(db_index=True, help_text="Stands for what it is about.")
    inputs = ArrayField(models.BigIntegerField(), help_text="The memories that it came from.")
    basis = models.UUIDField(help_text="A hash of those, as they then were.")
    memory = models.OneToOneField(Memory, models.SET_NULL, null=True, related_name="product")
    run = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="products")
    retired = models.BooleanField(default=False, help_text="Replaced, or its inputs changed.")
    retired_by = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="retirements")
    asks_left = models.PositiveSmallIntegerField(
        default=0, help_text="Above zero while the language model has yet to answer about it."
    )

    class Meta:
        indexes = [
            GinIndex(fields=["inputs"], name="product_by_input"),
            models.Index(fields=["collection"], condition=Q(asks_left__gt=0), name="product_owed"),
        ]

    def __str__(self) -> str:
        return f"Product {self.pk}"
