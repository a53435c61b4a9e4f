from django.db import models
from django.utils import timezone

from core import limits
from core.caller import SpaceRef
from core.ids import ID_LENGTH, new_id

DEFAULT_COLLECTION = "default"


class Space(models.Model):
    """One isolated store."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    name = models.CharField(max_length=limits.NAME_CHARS, blank=True)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    keep_corrected_days = models.PositiveIntegerField(
        null=True,
        blank=True,
        default=14,
        help_text="How long a text that was corrected is kept. Empty keeps it for good.",
    )
    keep_history_days = models.PositiveIntegerField(
        null=True,
        blank=True,
        help_text=(
            "How long a fact is kept once it has stopped being true. Empty keeps it for good."
        ),
    )
    consolidates = models.BooleanField(
        default=True, db_default=True, help_text="Whether beat consolidates what is new."
    )
    archive_after_days = models.PositiveIntegerField(
        null=True,
        blank=True,
        help_text="How long a redundant memory lies unused before it is archived. Empty is never.",
    )
    embedder = models.TextField(
        blank=True, editable=False, help_text="The model that the vectors were last completed with."
    )
    analyser = models.PositiveSmallIntegerField(
        default=0,
        editable=False,
        help_text="The version of text analysis that the index was last completed with.",
    )
    tuned_passages = models.PositiveIntegerField(
        default=0, editable=False, help_text="Its size when its statistics were last refreshed."
    )
    graph_tag = models.IntegerField(
        null=True, editable=False, help_text="The embedder that the space's HNSW index covers."
    )

    def __str__(self) -> str:
        return self.name or self.uid

    @property
    def ref(self) -> SpaceRef:
        return SpaceRef(self.pk, self.uid)


class Collection(models.Model):
    """A named part of a space. Its row is also the lock that orders writes to it."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    space = models.ForeignKey(Space, models.CASCADE, related_name="collections", db_index=False)
    name = models.CharField(max_length=limits.NAME_CHARS)
    description = models.TextField(blank=True, db_default="")
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    memory_count = models.PositiveIntegerField(
        db_default=0, editable=False, help_text="Stored memories of any status."
    )
    passage_count = models.PositiveIntegerField(db_default=0, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "name"], name="collection_name")]

    def __str__(self) -> str:
        return self.name
