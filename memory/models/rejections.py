from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from core.ids import ID_LENGTH, new_id
from memory.models.memories import Memory
from memory.models.spaces import Collection


class Rejection(models.Model):
    """What a language model wrote and the guard refused, kept for review."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="rejections")
    purpose = models.TextField()
    subject = models.CharField(
        max_length=ID_LENGTH, db_index=True, help_text="The id of what it was written for."
    )
    text = models.TextField()
    invented = ArrayField(models.TextField(), help_text="What it has that its inputs have not.")
    inputs = models.ManyToManyField(Memory, related_name="+", blank=True)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.uid
