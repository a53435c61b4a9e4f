from django.db import models
from django.utils import timezone

from memory.models.spaces import Space


class Chore(models.Model):
    """Upkeep that a space is owed. The row is the truth; Celery only wakes a worker."""

    class Kind(models.TextChoices):
        INDEX = "index", "Index what lacks vectors or current terms"
        TUNE = "tune", "Refresh statistics and the HNSW index"
        JUDGE = "judge", "Ask the language model about open conflicts"
        REWRITE = "rewrite", "Ask the language model for decisions' strategies"
        ORGANISE = "organise", "Place new memories in the tree, and link them"
        IMAGES = "images", "Index images that lack CLIP vectors"

    space = models.ForeignKey(Space, models.CASCADE, related_name="chores", db_index=False)
    kind = models.TextField(choices=Kind)
    requests = models.PositiveIntegerField(
        default=1, help_text="Raised by each request, so that one made during a run is not lost."
    )
    due_at = models.DateTimeField(default=timezone.now)
    leased_until = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "kind"], name="chore_once")]

    def __str__(self) -> str:
        return f"{self.kind} chore {self.pk}"
