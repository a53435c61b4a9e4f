"""Decisions and what they rest on. Verdicts are never stored: they are read off these rows."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q

from core.ids import ID_LENGTH, new_id
from memory.models.index import BitsField
from memory.models.memories import Memory
from memory.models.spaces import Collection, Space


class Decision(models.Model):
    """What was chosen in a situation, and why."""

    class Rewrite(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        REJECTED = "rejected"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    space = models.ForeignKey(Space, models.CASCADE, related_name="decisions")
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="decisions")
    scenario = models.TextField()
    choice = models.TextField()
    reasoning = models.TextField(null=True, blank=True)
    recorded_at = models.DateTimeField()
    dismissed_at = models.DateTimeField(null=True, blank=True)
    replaces = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="replacements",
        help_text="The precedent that was set aside for this choice.",
    )

    rewrite = models.TextField(choices=Rewrite, null=True, blank=True)
    strategy = models.TextField(null=True, blank=True, help_text="Derived by a language model.")

    # How it is found.
    terms = ArrayField(models.BigIntegerField(), default=list, blank=True)
    embedder = models.TextField(blank=True, help_text="The model that made its vectors.")
    vector = models.BinaryField(null=True)
    sketch = BitsField(null=True)
    strategy_vector = models.BinaryField(null=True)
    strategy_sketch = BitsField(null=True)

    def __str__(self) -> str:
        return self.uid


class Premise(models.Model):
    """A memory that a decision rests on. It keeps no copy of the text."""

    decision = models.ForeignKey(Decision, models.CASCADE, related_name="premises", db_index=False)
    memory = models.ForeignKey(
        Memory, models.SET_NULL, null=True, related_name="+", help_text="Empty once erased."
    )
    relied_at = models.DateTimeField()
    terms = ArrayField(
        models.BigIntegerField(), default=list, blank=True, help_text="Hashes of its names."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["decision", "memory"], name="premise_once")]

    def __str__(self) -> str:
        return f"Premise {self.pk}"


class Cause(models.Model):
    """An earlier decision that led to a later one."""

    class Kind(models.TextChoices):
        CAUSED = "caused_by"
        INFLUENCED = "influenced_by"

    decision = models.ForeignKey(Decision, models.CASCADE, related_name="causes", db_index=False)
    earlier = models.ForeignKey(Decision, models.CASCADE, related_name="effects")
    kind = models.TextField(choices=Kind)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["decision", "earlier", "kind"], name="cause_once"),
            models.CheckConstraint(condition=Q(earlier__lt=F("decision")), name="cause_is_earlier"),
        ]

    def __str__(self) -> str:
        return f"Cause {self.pk}"


class Outcome(models.Model):
    """One time that a decision was applied, and whether it held."""

    decision = models.ForeignKey(Decision, models.CASCADE, related_name="outcomes")
    held = models.BooleanField()
    instead = models.ForeignKey(
        Decision,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The decision that records what was chosen instead.",
    )
    recorded_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Outcome {self.pk}"
