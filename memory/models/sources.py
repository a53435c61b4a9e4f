from django.db import models
from django.utils import timezone

from core.ids import ID_LENGTH, new_id
from memory.models.memories import Memory
from memory.models.spaces import Collection


class Source(models.Model):
    """A file, page, feed or search whose memories are kept in step with it."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="sources")
    name = models.TextField()
    key = models.UUIDField(help_text="A hash of the name, which may be too long to index.")
    format = models.TextField(blank=True)
    size = models.BigIntegerField(default=0)
    digest = models.TextField(
        blank=True, help_text="Of the input and options that its memories now match in full."
    )
    options = models.JSONField(default=dict, help_text="Those of its last ingest, for the next.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    loaded_at = models.DateTimeField(null=True, blank=True, help_text="When it was last read.")

    url = models.TextField(null=True, blank=True)
    query = models.TextField(null=True, blank=True, help_text="For the configured SearXNG.")
    poll_minutes = models.PositiveIntegerField(null=True, blank=True)
    poll_at = models.DateTimeField(null=True, blank=True, db_index=True)
    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "key"], name="source_name")]

    def __str__(self) -> str:
        return self.uid


class Piece(models.Model):
    """Ties a record of a source to its memory. It holds hashes only, and outlives the memory, so
    that polling does not bring back what was erased."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="pieces", db_index=False)
    memory = models.ForeignKey(Memory, models.SET_NULL, null=True, related_name="pieces")
    identity = models.UUIDField(help_text="Stands for the record's external id.")
    digest = models.UUIDField(help_text="Of the whole record, as it was read.")
    part = models.UUIDField(null=True, help_text="Stands for its file inside an archive.")
    scope = models.UUIDField(null=True, help_text="Stands for its conversation or feed entry.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "identity"], name="piece_once")]

    def __str__(self) -> str:
        return f"Piece {self.pk}"
