"""CLIP's own index: one vector for each stored image, whichever memories carry it."""

from collections.abc import Iterator

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from PIL.Image import Image

from core.errors import NotFound
from memory.chores import request_chore
from memory.embedding.clip import Clip
from memory.files.blobs import open_blob
from memory.files.media_types import PICTURES
from memory.images.model import as_seen, clip
from memory.models import Attachment, Blob, Chore, ImageVector
from memory.ranking.vectors import quantise
from memory.readers.base import Unreadable

_BATCH = 8


def request_image_indexing(space_id: int) -> None:
    """Called by a write that attaches an image, inside its transaction."""
    if clip():
        request_chore(space_id, Chore.Kind.IMAGES)


def request_missing() -> None:
    """Catches up on images from before CLIP was turned on, or changed."""
    if model := clip():
        for space_id in _unindexed(model).values_list("space_id", flat=True).distinct():
            request_chore(space_id, Chore.Kind.IMAGES, again=False)


def index_images(space_id: int) -> Iterator[None]:
    if not (model := clip()):
        return
    waiting = _unindexed(model).filter(space_id=space_id).order_by("pk")
    last = 0
    while blobs := list(waiting.filter(pk__gt=last)[:_BATCH]):
        last = blobs[-1].pk
        images = {blob.pk: image for blob in blobs if (image := _decoded(blob))}
        vectors = model.embed_images(list(images.values())) if images else []
        _store(model, blobs, dict(zip(images, vectors, strict=True)))
        yield


def signs(vector: np.ndarray) -> bytes:
    return np.packbits(vector > 0).tobytes()


def _unindexed(model: Clip) -> QuerySet[Blob]:
    attached = Exists(Attachment.objects.filter(blob=OuterRef("pk")))
    images = Blob.objects.filter(attached, stored=True, media_type__in=PICTURES)
    return images.exclude(vector__model=model.name)


def _decoded(blob: Blob) -> Image | None:
    try:
        with open_blob(blob) as file:
            return as_seen(file)
    except (Unreadable, NotFound):
        return None


@transaction.atomic
def _store(model: Clip, blobs: list[Blob], vectors: dict[int, np.ndarray]) -> None:
    """An image that cannot be decoded gets an empty vector, so that it is not tried for ever."""
    # Some may have been erased while the model ran.
    kept = Blob.objects.filter(pk__in=[blob.pk for blob in blobs]).select_for_update(no_key=True)
    rows = [
        ImageVector(
            blob_id=pk,
            model=model.name,
            bits=signs(vectors[pk]) if pk in vectors else b"",
            vector=quantise(vectors[pk]) if pk in vectors else b"",
        )
        for pk in kept.order_by("pk").values_list("pk", flat=True)
    ]
    ImageVector.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["blob"],
        update_fields=["model", "bits", "vector"],
    )
