from django.db import models

from memory.models.index import bulk_link
from memory.models.memories import Memory
from memory.models.spaces import Collection


class Pending(models.Model):
    """A memory that is new or has changed, on its way through the stages of organising.

    Each change adds a row, so one made while a worker holds an earlier row is not lost.
    """

    class Stage(models.IntegerChoices):
        PLACE = 0
        LINK = 1
        CONSOLIDATE = 2

    memory = bulk_link(Memory, indexed=True)
    collection = bulk_link(Collection)
    stage = models.SmallIntegerField(choices=Stage, db_default=Stage.PLACE)

    class Meta:
        verbose_name_plural = "pending"
        indexes = [models.Index(fields=["stage", "collection", "id"], name="pending_by_stage")]

    def __str__(self) -> str:
        return f"Pending {self.pk}"
