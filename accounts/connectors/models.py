"""Clients, codes and tokens are django-oauth-toolkit's rows. These tie them to spaces and keys."""

from django.db import models
from oauth2_provider.models import Application, Grant

from accounts.models import ApiKey
from core import limits
from memory.models import Space


class Consent(models.Model):
    """What a person chose, kept until the client trades its code. The code has the capabilities."""

    code = models.OneToOneField(Grant, models.CASCADE, related_name="consent")
    space = models.ForeignKey(Space, models.CASCADE, related_name="+")
    collection = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)

    def __str__(self) -> str:
        return f"Consent {self.pk}"


class Connection(models.Model):
    """A client's lasting access. Its key has no secret, and holds its powers and its standing."""

    key = models.OneToOneField(ApiKey, models.CASCADE, related_name="connection")
    client = models.ForeignKey(Application, models.PROTECT, related_name="connections")
    family = models.UUIDField(unique=True, help_text="Shared by all of its refresh tokens.")
    returned_to = models.TextField(help_text="Where the consent page sent the person.")

    def __str__(self) -> str:
        return f"Connection at {self.returned_to}"
