"""Small copies of images: upright, and without the camera's notes of time and place."""

import threading
from io import BytesIO
from typing import IO

from django.core.files.base import ContentFile
from PIL import Image, ImageOps

from core import limits
from core.errors import FerneryError, NotFound, Unavailable
from core.registry import Picture
from memory.files.blobs import blob_name, erase_bytes, open_blob
from memory.files.media_types import PICTURES, sniff
from memory.files.storage import file_storage
from memory.models import Blob

_FORMATS = [media_type.removeprefix("image/").upper() for media_type in sorted(PICTURES)]
_QUALITY = 82
# The largest image takes half a gigabyte to decode, and a page asks for many at once.
_decoding = threading.Semaphore(2)


def thumbnail(blob: Blob, *, side: int) -> Picture | None:
    """A JPEG, or a PNG if it is partly clear, that fits a square. It is made once and kept."""
    if not blob.stored or blob.media_type not in PICTURES:
        return None
    name = f"{blob_name(blob)}.{side}"
    try:
        with file_storage().open(name) as kept:
            data = kept.read()
    except FileNotFoundError:
        try:
            with open_blob(blob) as file, _decoding:
                data = _shrink(file, side)
        except NotFound:
            return None
        _keep(blob, name, data)
    return Picture(data, sniff(data)) if data else None


def _keep(blob: Blob, name: str, data: bytes) -> None:
    try:
        file_storage().save(name, ContentFile(data))
    except (Unavailable, FileNotFoundError):
        return  # A full disk need not hide the picture.
    if not Blob.objects.filter(pk=blob.pk).exists():
        erase_bytes(blob)


def _shrink(file: IO[bytes], side: int) -> bytes:
    """Empty if the image is damaged or too large."""
    try:
        with Image.open(file, formats=_FORMATS) as image:
            if image.width * image.height > limits.IMAGE_PIXELS:
                return b""
            image.draft(None, (2 * side, 2 * side))
            ImageOps.exif_transpose(image, in_place=True)
            small = _in_plain_colour(image)
            small.thumbnail((side, side))
            small.info.clear()
            is_clear = small.mode == "RGBA" and small.getchannel("A").getextrema() != (255, 255)
            encoded = BytesIO()
            if is_clear:
                small.save(encoded, "PNG")
            else:
                small.convert("RGB").save(encoded, "JPEG", quality=_QUALITY)
            return encoded.getvalue()
    except (FerneryError, MemoryError):
        raise
    except Exception:  # Each of Pillow's decoders has its own ways to fail.
        return b""


def _in_plain_colour(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Converting alone would clip 16-bit grey to white.
        image = image.convert("I").point(lambda value: value / 256)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)
