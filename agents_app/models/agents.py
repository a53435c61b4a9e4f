from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower
from django.utils import timezone

from accounts.models import User
from core import limits
from core.ids import ID_LENGTH, new_id
from memory.models import Space


class Agent(models.Model):
    """A program with a sealed space. Its keys are the account's keys to that space."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="agents", db_index=False)
    space = models.OneToOneField(Space, models.PROTECT, related_name="agent", editable=False)
    name = models.CharField(max_length=limits.NAME_CHARS)
    role = models.TextField(blank=True, help_text="Its system prompt in chat.")
    capabilities = ArrayField(
        models.CharField(max_length=32), help_text="None of its keys can do more."
    )
    mcp_servers = models.JSONField(
        "MCP servers", default=list, blank=True, help_text="Recorded, and never called."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    paused_at = models.DateTimeField(null=True, blank=True)
    x = models.FloatField(null=True, editable=False, help_text="Its place on the canvas.")
    y = models.FloatField(null=True, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(F("user"), Lower("name"), name="agent_name_any_case"),
            models.CheckConstraint(
                condition=~Q(capabilities__contains=["manage"]), name="agent_never_manages"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def status(self) -> str:
        return "paused" if self.paused_at else "active"


class Grants(models.QuerySet["Grant"]):
    def in_force(self) -> Self:
        return self.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()))


class Grant(models.Model):
    """Lets `grantee` ask `owner`, or offer to it. Revoking deletes the row."""

    class Permission(models.TextChoices):
        READ = "read"
        OFFER = "offer"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    owner = models.ForeignKey(Agent, models.CASCADE, related_name="grants_given")
    grantee = models.ForeignKey(Agent, models.CASCADE, related_name="grants_held")
    permission = models.TextField(choices=Permission)
    collection = models.CharField(
        max_length=limits.NAME_CHARS,
        null=True,
        blank=True,
        help_text="When set, the only collection of the owner's that it covers.",
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    expires_at = models.DateTimeField(null=True, blank=True)

    objects = Grants.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "grantee", "permission", "collection"],
                nulls_distinct=False,
                name="grant_once",
            ),
            models.CheckConstraint(condition=~Q(owner=F("grantee")), name="grant_of_two"),
        ]

    def __str__(self) -> str:
        return self.uid

    @property
    def verb(self) -> str:
        """What the grantee may do to the owner."""
        return "ask" if self.permission == self.Permission.READ else "offer to"
