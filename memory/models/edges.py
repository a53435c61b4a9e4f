"""The stored part of the graph. Its other edges are read from rows that exist anyway."""

from django.db import models
from django.db.models import F, Q

from memory.models.index import bulk_link
from memory.models.memories import Memory
from memory.models.spaces import Collection


class Edge(models.Model):
    """A link that `source` makes to another memory of its collection.

    Nesting is the user's own. The rest is derived.
    """

    class Kind(models.TextChoices):
        SIMILAR = "similar", "Has as a parent"
        DUPLICATE = "duplicate", "Nearly repeats"
        CAUSE = "cause", "Says that it led to"
        BECAUSE = "because", "Says that it came of"
        NEST = "nest", "Is inside"
        TOGETHER = "together", "Was recalled with the earlier"

    source = bulk_link(Memory)
    target = bulk_link(Memory)
    kind = models.TextField(choices=Kind)
    weight = models.FloatField(default=1, help_text="For `together`, a count of recalls.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "kind", "target"], name="edge_once"),
            models.UniqueConstraint(
                fields=["source"], condition=Q(kind="nest"), name="edge_one_container"
            ),
            models.CheckConstraint(condition=~Q(source=F("target")), name="edge_of_two"),
        ]
        indexes = [models.Index(fields=["target", "kind"], name="edge_by_target")]

    def __str__(self) -> str:
        return f"Edge {self.pk}"


class Node(models.Model):
    """A memory that has been linked."""

    memory = models.OneToOneField(
        Memory, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="+"
    )
    collection = bulk_link(Collection)
    novelty = models.FloatField(null=True, help_text="Empty while the memory has no vector.")
    digest = models.BigIntegerField(help_text="A hash of all that its edges were made from.")

    def __str__(self) -> str:
        return f"Node {self.pk}"


class NoteName(models.Model):
    """A name that a memory goes by or links to. Whichever comes second finds the other here."""

    memory = bulk_link(Memory, indexed=True)
    key = models.BigIntegerField(help_text="A hash that takes in the collection.")
    is_link = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["key", "is_link", "memory"], name="note_name_by_key")]

    def __str__(self) -> str:
        return f"Note name {self.pk}"
