from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models

from memory.models import Job
from skills.models.skills import Skill


class Draft(models.Model):
    """A skill that is not saved yet. Its job holds its id, progress, warnings and upload."""

    class Origin(models.TextChoices):
        DOCUMENT = "document"
        SOURCE = "source"
        TOPIC = "topic"
        RECORDING = "recording"

    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    origin = models.TextField(choices=Origin)
    memories = ArrayField(
        models.BigIntegerField(), default=list, help_text="It is erased with any of them."
    )
    title = models.TextField(blank=True)
    passages = models.JSONField(default=list, help_text="What was read.")
    skill_md = models.TextField(blank=True)
    by_model = models.BooleanField(default=False)
    rejected = models.TextField(blank=True, help_text="What the guard refused.")
    skill = models.ForeignKey(
        Skill, models.SET_NULL, null=True, related_name="+", help_text="What it was saved as."
    )

    class Meta:
        indexes = [GinIndex(fields=["memories"], name="draft_by_memory")]

    def __str__(self) -> str:
        return f"Draft {self.pk}"
