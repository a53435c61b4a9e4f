from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils import timezone

from agents_app.models.agents import Agent
from core import limits
from core.ids import ID_LENGTH, new_id


class Conversation(models.Model):
    """Its row is the lock that orders every change to its turns."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="conversations", db_index=False)
    capabilities = ArrayField(
        models.CharField(max_length=32),
        help_text="Its starter's. No turn has more, and no key with fewer can read it.",
    )
    collection = models.CharField(
        max_length=limits.NAME_CHARS,
        null=True,
        blank=True,
        help_text="When set, its starter was confined to this collection, and so is every turn.",
    )
    seq = models.PositiveIntegerField(default=0, help_text="The number of its last event.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    updated_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        indexes = [models.Index(fields=["agent", "-updated_at"], name="conversation_recent")]

    def __str__(self) -> str:
        return self.uid


class Turn(models.Model):
    """One message, and the reply to it."""

    class Status(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        STOPPED = "stopped"
        FAILED = "failed"
        INTERRUPTED = "interrupted"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="turns", db_index=False
    )
    number = models.PositiveIntegerField()
    client_id = models.CharField(max_length=limits.NAME_CHARS)
    message = models.TextField(blank=True, help_text="Empty once erased with a memory.")
    status = models.TextField(choices=Status, default=Status.RUNNING)
    code = models.TextField(blank=True, help_text="Why it ended early.")
    notice = models.TextField(blank=True)
    tokens = models.PositiveIntegerField(default=0)
    mentions = ArrayField(
        models.CharField(max_length=ID_LENGTH),
        default=list,
        help_text="The ids that its tools answered with.",
    )
    written = ArrayField(
        models.CharField(max_length=ID_LENGTH),
        default=list,
        help_text="Those of them whose text it wrote.",
    )
    borrowed = models.JSONField(
        default=list, help_text="Other owners' spaces and collections that it drew on, in pairs."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    started_at = models.DateTimeField(null=True)
    leased_until = models.DateTimeField(null=True)

    class Meta:
        indexes = [GinIndex(fields=["mentions"], name="turn_mentions")]
        constraints = [
            models.UniqueConstraint(fields=["conversation", "number"], name="turn_order"),
            models.UniqueConstraint(fields=["conversation", "client_id"], name="turn_once"),
            models.UniqueConstraint(
                fields=["conversation"], condition=Q(status="running"), name="turn_one_running"
            ),
            models.CheckConstraint(
                condition=Q(status="running", leased_until__isnull=False)
                | (~Q(status="running") & Q(leased_until=None)),
                name="turn_leased_while_running",
            ),
        ]

    def __str__(self) -> str:
        return self.uid


class Part(models.Model):
    """A stretch of a reply's text, or one tool call."""

    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        ERASED = "erased"

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="parts", db_index=False)
    index = models.PositiveSmallIntegerField()
    state = models.TextField(choices=State, default=State.RUNNING)
    tool = models.TextField(blank=True, help_text="Empty for text.")
    arguments = models.TextField(blank=True, help_text="As the model wrote them.")
    text = models.TextField(blank=True, help_text="Markdown, or what the tool answered.")
    code = models.TextField(blank=True, help_text="The error of a failed call.")
    memories = ArrayField(models.CharField(max_length=ID_LENGTH), default=list)
    ms = models.FloatField(null=True)

    class Meta:
        verbose_name = "part of a reply"
        verbose_name_plural = "parts of replies"
        constraints = [
            models.UniqueConstraint(fields=["turn", "index"], name="part_order"),
            models.CheckConstraint(
                condition=~Q(state="erased") | Q(text="", arguments=""), name="part_erased_is_empty"
            ),
        ]

    def __str__(self) -> str:
        return f"Part {self.index + 1}"
