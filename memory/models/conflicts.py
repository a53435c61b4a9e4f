from django.db import models
from django.db.models import F, Q

from core.ids import ID_LENGTH, new_id
from memory.models.memories import Memory
from memory.models.spaces import Space


class Conflict(models.Model):
    """Two facts that may not both hold, and what was decided about them.

    A supersession by rule is a conflict that was settled as it arose, so one act undoes either.
    """

    class Kept(models.TextChoices):
        EARLIER = "earlier"
        LATER = "later"
        BOTH = "both"

    class Judge(models.TextChoices):
        RULE = "rule"
        MODEL = "model"
        CALLER = "caller"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    space = models.ForeignKey(Space, models.CASCADE, related_name="conflicts")
    earlier = models.ForeignKey(Memory, models.CASCADE, related_name="+", db_index=False)
    later = models.ForeignKey(Memory, models.CASCADE, related_name="+")
    why = models.TextField(help_text="A fixed phrase: it never quotes the facts.")
    raised_at = models.DateTimeField()
    kept = models.TextField(choices=Kept, null=True, blank=True)
    settled_by = models.TextField(choices=Judge, null=True, blank=True)
    settled_at = models.DateTimeField(null=True, blank=True)
    judged_at = models.DateTimeField(
        null=True, blank=True, help_text="When the language model was asked."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["earlier", "later"], name="conflict_once"),
            models.CheckConstraint(condition=~Q(earlier=F("later")), name="conflict_of_two"),
        ]

    def __str__(self) -> str:
        return self.uid
