"""The topic trees, one for each collection and type. `memory.tree` writes them."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from core.ids import ID_LENGTH, new_id
from memory.models.index import bulk_link
from memory.models.memories import Memory, MemoryType
from memory.models.spaces import Collection, Space


class Topic(models.Model):
    """A leaf holds memories, and any other topic holds topics. One with no parent is a tree's top.

    All that it says is worked out from what it holds now, so nothing outlives an erased memory.
    """

    uid = models.CharField("id", max_length=ID_LENGTH, default=new_id, editable=False)
    space = bulk_link(Space)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    type = models.TextField(choices=MemoryType)
    parent = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, db_constraint=False, related_name="children"
    )
    is_leaf = models.BooleanField(default=True)
    size = models.IntegerField(default=0, help_text="The memories in it, at any depth.")

    label = models.TextField(blank=True)
    themes = ArrayField(models.TextField(), default=list)
    entities = ArrayField(models.TextField(), default=list)
    medoid = models.ForeignKey(
        Memory, models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+"
    )

    tag = models.IntegerField(default=0, help_text="Stands for the embedder and its dimension.")
    total = models.BinaryField(help_text="The sum of its memories' vectors.")
    medoid_vector = models.BinaryField()
    wording = models.TextField(help_text="Its weightiest phrases and names, as JSON.")
    changes = models.IntegerField(default=0, help_text="Comings and goings since it was built.")
    version = models.IntegerField(default=0, help_text="On a top: how often its tree was written.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["uid"], name="topic_uid"),
            models.UniqueConstraint(
                fields=["collection", "type"], condition=Q(parent=None), name="topic_one_top"
            ),
        ]
        indexes = [
            models.Index(fields=["space", "type"], condition=Q(parent=None), name="topic_tops")
        ]

    def __str__(self) -> str:
        return self.uid


class Placement(models.Model):
    """A memory's leaf, and what the memory gave to it."""

    memory = models.OneToOneField(
        Memory, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="+"
    )
    topic = bulk_link(Topic, indexed=True)
    vector = models.BinaryField(help_text="The whole memory's, in 8 bits.")
    wording = models.TextField(help_text="Its phrases and names, as JSON.")

    def __str__(self) -> str:
        return f"Placement {self.pk}"
