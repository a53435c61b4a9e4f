"""The CLIP model that this process was configured with, if it can have one."""

from functools import cache
from importlib.util import find_spec
from typing import IO

from django.conf import settings
from PIL.Image import Image

from memory.embedding.clip import Clip
from memory.readers.image import small_copy

_SIDE = 1024

_clip = cache(Clip)


def clip() -> Clip | None:
    return None if how_to_turn_on() else _clip(settings.CLIP, settings.MODEL_DIR)


def how_to_turn_on() -> str | None:
    """What the operator must do for CLIP to be used; None if it is."""
    if not _has_torch():
        return "install Fernery's torch extra on the server"
    if settings.CLIP.lower() == "off":
        return "set FERNERY_CLIP to a model on the server"
    return None


def as_seen(file: IO[bytes]) -> Image:
    """An image as the model is given it. Raises `Unreadable`."""
    return small_copy(file, side=_SIDE)


@cache
def _has_torch() -> bool:
    return find_spec("torch") is not None
