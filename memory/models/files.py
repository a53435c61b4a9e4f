from django.db import models
from django.utils import timezone

from core.ids import ID_LENGTH, new_id
from memory.models.memories import Memory
from memory.models.spaces import Space


class Blob(models.Model):
    """A file's bytes, kept once in a space however many memories carry them."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="blobs", db_index=False)
    sha256 = models.CharField(max_length=64)
    size = models.BigIntegerField()
    media_type = models.TextField(help_text="Told by the bytes, never by the sender.")
    stored = models.BooleanField(default=True, help_text="False for a bundle's placeholder.")
    touched_at = models.DateTimeField(
        default=timezone.now, help_text="When it was last put, perhaps for a write still to come."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["space", "sha256", "stored"], name="blob_once")
        ]

    def __str__(self) -> str:
        return self.sha256


class Attachment(models.Model):
    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="attachments")
    blob = models.ForeignKey(Blob, models.RESTRICT, related_name="attachments")
    name = models.TextField(help_text="A file name, never a path.")

    def __str__(self) -> str:
        return self.uid


class ImageVector(models.Model):
    """An image as CLIP sees it."""

    blob = models.OneToOneField(Blob, models.CASCADE, primary_key=True, related_name="vector")
    model = models.TextField()
    bits = models.BinaryField(help_text="The vector's signs.")
    vector = models.BinaryField(help_text="In 8 bits. Empty if the image could not be decoded.")

    def __str__(self) -> str:
        return f"Image vector {self.pk}"
