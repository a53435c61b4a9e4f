from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils import timezone

from accounts.models import ApiKey
from core.ids import ID_LENGTH


class StoredReply(models.Model):
    """What a write with an `Idempotency-Key` answered, kept to answer its repeats."""

    key = models.ForeignKey(ApiKey, models.CASCADE, related_name="replies", db_index=False)
    name = models.CharField(max_length=64, help_text="A digest of the Idempotency-Key.")
    fingerprint = models.CharField(max_length=64, help_text="A digest of the request.")
    sealed = models.BinaryField(
        null=True, help_text="The encrypted reply; empty once a memory that it names is erased."
    )
    mentions = ArrayField(models.CharField(max_length=ID_LENGTH), help_text="The ids in the reply.")
    created_at = models.DateTimeField(default=timezone.now, editable=False, db_index=True)

    class Meta:
        verbose_name_plural = "stored replies"
        constraints = [models.UniqueConstraint(fields=["key", "name"], name="one_stored_reply")]
        indexes = [GinIndex(fields=["mentions"], name="stored_reply_mentions")]

    def __str__(self) -> str:
        return f"Reply {self.name[:8]}"
