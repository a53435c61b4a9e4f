from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from agents_app.models.agents import Agent

REPORTING_DOORS = ("otlp", "trace")
FAILURES = ("internal", "unavailable", "error")
"""The errors that are no refusal."""


def _label(help_text: str = "") -> "models.TextField[str, str]":
    return models.TextField(blank=True, default="", db_default="", help_text=help_text)


class WireEvent(models.Model):
    """One call: observed by this server, or reported by a program that runs elsewhere."""

    # A foreign key's check would lock the account's row and the agent's for every call.
    user = models.ForeignKey(
        User, models.CASCADE, related_name="+", db_index=False, db_constraint=False
    )
    agent = models.ForeignKey(
        Agent,
        models.CASCADE,
        related_name="+",
        null=True,
        blank=True,
        db_index=False,
        db_constraint=False,
        help_text="Who called. Empty for the account itself, and for a stranger.",
    )
    targets = ArrayField(
        models.BigIntegerField(), default=list, blank=True, help_text="The agents it addressed."
    )
    action = models.TextField()
    door = models.TextField()
    reported = models.BooleanField(default=False, db_default=False)
    error = _label("The error's code. Its message could quote an argument, so it is not kept.")
    ms = models.FloatField(null=True, blank=True)
    at = models.DateTimeField(default=timezone.now)

    stranger = _label("A reported caller that is none of the account's agents.")
    target_stranger = _label()
    trace_id = _label()
    span_id = _label()
    parent_id = _label()
    subject = _label("The agent that the span names. The spans below it are that agent's.")
    awaits_parent = models.BooleanField(
        default=False, db_default=False, help_text="A span still to come may say who called."
    )

    class Meta:
        indexes = [
            models.Index(fields=["user", "id"], name="wire_by_arrival"),
            models.Index(fields=["user", "at", "id"], name="wire_by_time"),
            models.Index(fields=["agent", "at"], name="wire_by_agent"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["user", "trace_id", "span_id"],
                condition=Q(reported=True),
                name="wire_span_once",
            ),
            models.CheckConstraint(
                condition=Q(reported=True, door__in=REPORTING_DOORS)
                | Q(~Q(door__in=REPORTING_DOORS), reported=False, stranger="", span_id=""),
                name="wire_reported_is_marked",
            ),
        ]

    def __str__(self) -> str:
        return f"Call {self.pk}"
