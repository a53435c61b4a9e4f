from django.db import models
from django.utils import timezone

from accounts.models import User
from core.ids import ID_LENGTH, new_id
from marketplace.models.listings import Listing
from memory.models import Space


class Installation(models.Model):
    """A listing in someone's space. It outlives the listing, since the copy is theirs."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    listing = models.ForeignKey(Listing, models.SET_NULL, null=True, related_name="installations")
    user = models.ForeignKey(User, models.CASCADE, related_name="installations")
    space = models.ForeignKey(Space, models.CASCADE, related_name="installations")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["listing", "space"], name="installation_once")
        ]

    def __str__(self) -> str:
        return self.uid
