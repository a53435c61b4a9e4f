from django.db import models
from django.utils import timezone

from accounts.models import User
from agents_app.models import Agent
from core.ids import ID_LENGTH, new_id
from memory.models import Memory
from orgs.models.structure import Organisation


class Share(models.Model):
    """One act of sharing. Equal texts fold into one memory, which then has several."""

    class Outdated(models.TextChoices):
        CORRECTED = "corrected"
        SUPERSEDED = "superseded"
        EDITED = "edited"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="shares")
    memory = models.ForeignKey(
        Memory, models.CASCADE, related_name="shares", help_text="The copy, in its latest version."
    )
    original = models.ForeignKey(
        Memory, models.SET_NULL, null=True, blank=True, related_name="shared_as"
    )
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="shares")
    agent = models.ForeignKey(Agent, models.SET_NULL, null=True, blank=True, related_name="shares")
    answerable = models.BooleanField(
        default=False, help_text="Whether an open department answers from it unasked."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    outdated = models.TextField(
        choices=Outdated, blank=True, help_text="What has since happened to the original."
    )
    outdated_at = models.DateTimeField(null=True, blank=True)
    left_as_is = models.BooleanField(
        default=False, help_text="Whether the sharer has dealt with that."
    )

    def __str__(self) -> str:
        return self.uid
