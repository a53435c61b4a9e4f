"""The rows that are the truth. Every index can be rebuilt from them."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Left

from core.ids import ID_LENGTH, new_id
from memory.index.card import CARD
from memory.index.layout import INDEXED_SOURCE_CHARS
from memory.models.spaces import Collection, Space


class MemoryType(models.TextChoices):
    SEMANTIC = "semantic", "Fact"
    EPISODIC = "episodic", "Event"
    PROCEDURAL = "procedural", "Rule"


class Evidence(models.TextChoices):
    DIRECT = "direct"
    INFERRED = "inferred"
    MANUAL = "manual"
    SYSTEM = "system"


class Status(models.TextChoices):
    CURRENT = "current"
    SUPERSEDED = "superseded"
    EXPIRED = "expired"


class Hidden(models.TextChoices):
    """Why a memory is kept out of results. It keeps its status, to return to when restored."""

    DISMISSED = "dismissed"
    ARCHIVED = "archived"


class Memory(models.Model):
    """One stored text, as it is known now. Earlier states of the row are its revisions."""

    uid = models.CharField("id", max_length=ID_LENGTH, default=new_id, editable=False)
    space = models.ForeignKey(Space, models.CASCADE, related_name="memories", db_index=False)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="memories")

    text = models.TextField()
    type = models.TextField(choices=MemoryType, default=MemoryType.SEMANTIC.value)
    kind = models.TextField(null=True, blank=True)
    title = models.TextField(null=True, blank=True)
    author = models.TextField(null=True, blank=True)
    thread = models.TextField(null=True, blank=True)
    source = models.TextField(null=True, blank=True)
    page = models.IntegerField(null=True, blank=True)
    url = models.TextField(null=True, blank=True)
    tags = ArrayField(models.TextField(), default=list, blank=True)
    metadata = models.JSONField(default=dict, blank=True)
    entities = ArrayField(models.TextField(), default=list, blank=True)
    external_id = models.TextField(null=True, blank=True)
    key = models.TextField(null=True, blank=True)
    origin = models.TextField(
        null=True, blank=True, editable=False, help_text="Who gave it, if it is a copy."
    )
    copied = models.BooleanField(
        default=False, db_default=False, editable=False, help_text="Whether it has been copied."
    )
    derived = models.BooleanField(
        default=False,
        db_default=False,
        editable=False,
        help_text="Whether this server wrote it from other memories. No caller or bundle sets it.",
    )

    evidence = models.TextField(choices=Evidence, default=Evidence.DIRECT.value)
    evidence_count = models.PositiveIntegerField(default=1)
    pinned = models.BooleanField(default=False)
    impersonal = models.BooleanField(
        default=False, db_default=False, help_text="Whether its owner lets it be published."
    )
    importance = models.FloatField(null=True, blank=True)
    verified_at = models.DateTimeField(null=True, blank=True)
    helpful = models.PositiveIntegerField(default=0)
    unhelpful = models.PositiveIntegerField(default=0)
    favour = models.FloatField(
        null=True, help_text="Votes for less votes against, as they had faded by `rated_at`."
    )
    rated_at = models.DateTimeField(null=True)
    uses = models.FloatField(default=0, help_text="Recalls, as they had faded by `used_at`.")
    used_at = models.DateTimeField(null=True)

    # When it was true.
    at = models.DateTimeField(help_text="When it was said.")
    valid_from = models.DateTimeField()
    valid_until = models.DateTimeField(
        null=True, blank=True, help_text="The stated end, or its successor's start if earlier."
    )
    stated_until = models.DateTimeField(
        null=True, blank=True, help_text="The end that its writer gave."
    )
    restated = ArrayField(
        models.DateTimeField(),
        default=list,
        blank=True,
        help_text="Later times at which it was said to hold.",
    )
    # When it was known.
    recorded_at = models.DateTimeField()
    revised_at = models.DateTimeField(help_text="Since when the row has been as it is now.")
    corrected_at = models.DateTimeField(
        null=True, blank=True, help_text="When it was found never to have been true."
    )

    status = models.TextField(choices=Status, default=Status.CURRENT.value)
    hidden = models.TextField(choices=Hidden, null=True, blank=True)
    dismissed_text = models.UUIDField(
        null=True, help_text="While it is dismissed, a hash by which its text is known again."
    )
    contested = models.BooleanField(default=False, help_text="Whether it has had a conflict.")
    successor = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="predecessors", db_index=False
    )
    succession = models.TextField(null=True, blank=True, help_text="Why it was superseded.")
    lineage = models.CharField(max_length=ID_LENGTH, help_text="Shared by all its versions.")
    fingerprint = models.UUIDField(help_text="Equal for duplicates.")
    external_key = models.UUIDField(null=True, help_text="Stands for source and external id.")

    # What ranking reads without opening the text.
    slot = models.BigIntegerField(null=True, help_text="Neighbours in a thread differ by one.")
    position = models.IntegerField(default=0, help_text="Its place in its thread.")
    words = models.IntegerField(default=0)
    passages = models.IntegerField(default=1)
    new_terms = models.SmallIntegerField(default=0, help_text="Stems new to the space on arrival.")
    names = models.SmallIntegerField(default=0, help_text="Its entities, less those it addresses.")
    asking = models.FloatField(default=0, help_text="The share of its text that is questions.")
    tells_time = models.BooleanField(default=False)
    about_from = models.DateTimeField(null=True, help_text="The period that its text speaks of.")
    about_until = models.DateTimeField(null=True)
    analyser = models.PositiveSmallIntegerField(default=0)
    card = models.GeneratedField(
        expression=models.Func(template=CARD.row, output_field=models.BinaryField()),
        output_field=models.BinaryField(),
        db_persist=True,
    )

    class Meta:
        verbose_name_plural = "memories"
        constraints = [
            models.UniqueConstraint(fields=["uid"], name="memory_uid"),
            models.UniqueConstraint(
                fields=["collection", "fingerprint"],
                condition=Q(status="current"),
                name="memory_one_copy",
            ),
            models.UniqueConstraint(
                fields=["collection", "key"],
                condition=Q(status="current", key__isnull=False),
                name="memory_one_per_key",
            ),
            models.UniqueConstraint(
                fields=["collection", "external_key"],
                condition=Q(status="current", external_key__isnull=False),
                name="memory_one_per_external_id",
            ),
            models.CheckConstraint(
                condition=Q(valid_until__gte=F("valid_from")), name="memory_ends_after_start"
            ),
            models.CheckConstraint(
                condition=Q(impersonal=False) | (Q(origin=None) & ~Q(type="episodic")),
                name="memory_impersonal_own_fact",
            ),
        ]
        indexes = [
            models.Index(fields=["space", "at", "id"], name="memory_by_time"),
            models.Index(fields=["lineage"], name="memory_by_lineage"),
            models.Index(
                fields=["successor"],
                condition=Q(successor__isnull=False),
                name="memory_by_successor",
            ),
            models.Index(fields=["slot"], condition=Q(slot__isnull=False), name="memory_by_slot"),
            models.Index(
                fields=["collection", "key"],
                condition=Q(key__isnull=False),
                name="memory_by_key",
            ),
            models.Index(
                fields=["space", "about_from"],
                condition=Q(about_from__isnull=False),
                name="memory_by_period",
            ),
            models.Index(
                fields=["collection", "dismissed_text"],
                condition=Q(dismissed_text__isnull=False),
                name="memory_by_dismissed_text",
            ),
            models.Index(
                fields=["space", "valid_until"],
                condition=Q(valid_until__isnull=False),
                name="memory_by_end",
            ),
            models.Index(
                fields=["space", "corrected_at"],
                condition=Q(corrected_at__isnull=False),
                name="memory_by_correction",
            ),
            models.Index(
                fields=["collection", "fingerprint"],
                condition=~Q(status="current"),
                name="memory_past_copies",
            ),
            models.Index(
                fields=["space"], condition=Q(origin__isnull=False), name="memory_copies_held"
            ),
            models.Index(fields=["space", "type"], name="memory_by_type"),
            models.Index(
                fields=["space", "kind"], condition=Q(kind__isnull=False), name="memory_by_kind"
            ),
            models.Index(
                fields=["space", "author"],
                condition=Q(author__isnull=False),
                name="memory_by_author",
            ),
            models.Index(
                fields=["space", "thread"],
                condition=Q(thread__isnull=False),
                name="memory_by_thread",
            ),
            models.Index(
                "space",
                Left("source", INDEXED_SOURCE_CHARS),
                condition=Q(source__isnull=False),
                name="memory_by_source",
            ),
            GinIndex(fields=["tags"], name="memory_by_tag"),
        ]

    def __str__(self) -> str:
        return self.uid


class Derivation(models.Model):
    """`memory` was written from `origin`, and is erased with it."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="origins", db_index=False)
    origin = models.ForeignKey(Memory, models.CASCADE, related_name="derivations")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "origin"], name="derivation_once")]

    def __str__(self) -> str:
        return f"Derivation {self.pk}"


class Revision(models.Model):
    """A memory as it was known from `known_from` up to, not including, `known_until`."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="revisions")
    known_from = models.DateTimeField()
    known_until = models.DateTimeField()
    reason = models.TextField(help_text="What ended this state.")
    status = models.TextField(choices=Status)
    valid_from = models.DateTimeField()
    valid_until = models.DateTimeField(null=True)
    fields = models.JSONField(help_text="The earlier values of the other fields that changed.")

    def __str__(self) -> str:
        return f"Revision {self.pk}"
