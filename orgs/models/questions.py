from django.db import models
from django.utils import timezone

from accounts.models import User
from agents_app.models import Agent
from core.ids import ID_LENGTH, new_id
from orgs.models.claims import Claim, Evidence
from orgs.models.structure import Department, Organisation


class Question(models.Model):
    """Its row is also the lock that keeps its answer within the budget."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="questions")
    asker = models.ForeignKey(User, models.CASCADE, related_name="questions")
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, blank=True, related_name="+")
    text = models.TextField()
    scope = models.ForeignKey(
        Department,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The branch that was asked; empty for the whole organisation.",
    )
    budget = models.PositiveSmallIntegerField(help_text="The most claims its answer may carry.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.uid


class Target(models.Model):
    """One department's part in a question."""

    class State(models.TextChoices):
        CLOSED = "closed"
        WAITING = "waiting"
        REPLIED = "replied"
        DECLINED = "declined"

    question = models.ForeignKey(Question, models.CASCADE, related_name="targets", db_index=False)
    department = models.ForeignKey(Department, models.CASCADE, related_name="targets")
    state = models.TextField(choices=State)
    in_reach = models.BooleanField(default=False, help_text="The asker read it without asking.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["question", "department"], name="target_once")
        ]

    def __str__(self) -> str:
        return f"Target {self.pk}"


class Release(models.Model):
    """A claim that has left a department in an answer, or that its people may let leave."""

    class State(models.TextChoices):
        PROPOSED = "proposed"
        WITHHELD = "withheld"
        APPROVED = "approved"
        ANSWERABLE = "answerable"
        IN_REACH = "in_reach"

    target = models.ForeignKey(Target, models.CASCADE, related_name="releases", db_index=False)
    claim = models.ForeignKey(Claim, models.CASCADE, related_name="releases")
    drawn_from = models.ForeignKey(Evidence, models.CASCADE, null=True, related_name="+")
    text = models.TextField(help_text="The passage that leaves.")
    hop = models.PositiveSmallIntegerField(help_text="0 if it matched the question itself.")
    relevance = models.FloatField()
    state = models.TextField(choices=State)
    approved_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["target", "claim"], name="release_once")]

    def __str__(self) -> str:
        return f"Release {self.pk}"
