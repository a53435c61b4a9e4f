from django.conf import settings
from django.db import models


class Daily(models.Model):
    """Keys and agents are plain numbers, so that what they used stays counted once they go."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False
    )
    day = models.DateField(help_text="In UTC.")
    agent = models.BigIntegerField(default=0, help_text="0 is the account itself.")

    class Meta:
        abstract = True


class DailyUse(Daily):
    """What one key, of an account or of its agent, did on one day."""

    key = models.BigIntegerField(default=0, help_text="0 is pages, chat and background work.")
    calls = models.BigIntegerField(default=0)
    failed = models.BigIntegerField(default=0, help_text="Those of the calls that gave an error.")
    written = models.BigIntegerField(default=0, help_text="Memories that calls wrote.")
    tokens = models.BigIntegerField(default=0)

    class Meta:
        verbose_name_plural = "daily use"
        constraints = [
            models.UniqueConstraint(fields=["user", "day", "agent", "key"], name="daily_use_once")
        ]

    def __str__(self) -> str:
        return f"Use on {self.day}"


class DailySize(Daily):
    """What the space of an account, or of its agent, held when it was last measured that day."""

    memories = models.BigIntegerField(default=0)
    storage = models.BigIntegerField(default=0, help_text="Bytes of text and attached files.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "day", "agent"], name="daily_size_once")
        ]

    def __str__(self) -> str:
        return f"Size on {self.day}"
