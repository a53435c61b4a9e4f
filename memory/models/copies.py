from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from memory.models.memories import Memory

ANONYMOUS = "anonymous"
"""The origin of a copy whose original has been erased."""


class Copy(models.Model):
    """`memory` was copied from `original`, in another space.

    Equal texts fold into one memory, which then has several. A correction of the copy gets the
    same rows, so filter on `memory__status` for the latest version.
    """

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="copied_from")
    original = models.ForeignKey(
        Memory, models.SET_NULL, null=True, related_name="copies", help_text="Empty once erased."
    )
    origin = models.TextField(help_text="Who gave it, as the receiver is told.")
    root = models.BigIntegerField(
        db_index=True, help_text="The first original's primary key, which outlives its row."
    )
    other_roots = ArrayField(
        models.BigIntegerField(), default=list, help_text="Those that had been folded into it."
    )
    wording = models.UUIDField(help_text="A hash of the text as it was given.")
    outdated = models.TextField(
        null=True, blank=True, help_text="What became of the original, if the receiver is told."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name_plural = "copies"
        constraints = [
            models.UniqueConstraint(fields=["memory", "original", "wording"], name="copy_once")
        ]

    def __str__(self) -> str:
        return f"Copy {self.pk}"
