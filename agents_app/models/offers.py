from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from agents_app.models.agents import Agent, Grant
from core import limits
from core.ids import ID_LENGTH, new_id
from memory.models import Memory


class Offers(models.QuerySet["Offer"]):
    def alive(self) -> Self:
        """Those that, like their grants, have not expired."""
        now = timezone.now()
        return self.filter(
            Q(grant__expires_at=None) | Q(grant__expires_at__gt=now), expires_at__gt=now
        )

    def open(self) -> Self:
        """Those that can still be accepted: unanswered, and of a memory that is current."""
        return self.alive().filter(
            Q(memory__valid_until=None) | Q(memory__valid_until__gt=timezone.now()),
            status=Offer.Status.OPEN,
            memory__hidden=None,
            memory__corrected_at=None,
        )


class Offer(models.Model):
    """A memory that a grant's grantee holds out to its owner. It never holds the memory's text."""

    class Status(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"
        DECLINED = "declined"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    grant = models.ForeignKey(Grant, models.CASCADE, related_name="offers")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="offers")
    note = models.CharField(max_length=limits.OFFER_NOTE_CHARS, blank=True)
    collection = models.CharField(
        max_length=limits.NAME_CHARS, help_text="The recipient's collection that a copy goes to."
    )
    status = models.TextField(choices=Status, default=Status.OPEN.value)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    expires_at = models.DateTimeField()
    resolved_at = models.DateTimeField(null=True, blank=True)

    objects = Offers.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["grant", "memory", "collection"],
                condition=Q(status="open"),
                name="offer_open_once",
            ),
            models.CheckConstraint(
                condition=Q(status="open", resolved_at=None)
                | Q(status__in=["accepted", "declined"], resolved_at__isnull=False),
                name="offer_resolved_when",
            ),
        ]

    def __str__(self) -> str:
        return self.uid

    @property
    def sender(self) -> Agent:
        return self.grant.grantee

    @property
    def recipient(self) -> Agent:
        return self.grant.owner

    @property
    def ends_at(self) -> datetime:
        """Its own expiry, or its grant's if that comes first."""
        return min(self.expires_at, self.grant.expires_at or self.expires_at)
