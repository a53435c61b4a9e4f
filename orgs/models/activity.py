from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from accounts.models import User
from agents_app.models import Agent
from core.ids import ID_LENGTH, new_id
from orgs.models.structure import Organisation


class Activity(models.Model):
    """One line of an organisation's log: actor, verb, subject, detail. Never a memory's text.

    People and agents are pointed at and not named, so that deleting one erases the name.
    """

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    organisation = models.ForeignKey(
        Organisation, models.CASCADE, related_name="activity", db_index=False
    )
    at = models.DateTimeField(default=timezone.now, editable=False)
    action = models.TextField()
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    agent = models.ForeignKey(Agent, models.SET_NULL, null=True, related_name="+")
    verb = models.TextField()
    subject_kind = models.TextField(blank=True, help_text="`person`, `agent` or empty.")
    subject_user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    subject_agent = models.ForeignKey(Agent, models.SET_NULL, null=True, related_name="+")
    detail = models.TextField(blank=True)
    about = models.CharField(
        max_length=ID_LENGTH, blank=True, help_text="The id of the memory or question concerned."
    )
    spaces = ArrayField(
        models.BigIntegerField(), default=list, help_text="Whoever reads one of these sees it."
    )
    for_managers = models.BooleanField(default=False)
    for_actor = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "activity"
        indexes = [models.Index(fields=["organisation", "-id"], name="activity_newest_first")]

    def __str__(self) -> str:
        return self.uid
