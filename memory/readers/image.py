"""A photograph, screenshot or scan: its caption, its name, and any text that it shows."""

import hashlib
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from typing import IO

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from core import limits
from memory.readers import ocr
from memory.readers.base import Attached, Document, Reading, Record, Unreadable
from memory.readers.splitting import Block, split_blocks

# Pillow knows many more, some of which it hands to other programs.
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "TIFF", "BMP")
_HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftypmif1")
_BETWEEN_WORDS = re.compile(r"[\s_.+-]+|(?<=[a-z]{2})(?=[A-Z][a-z])")
_WORD = re.compile(r"[^\W_]{3}")
_DAMAGED = "it is cut off or damaged. Send the whole image."


def read(document: Document, reading: Reading) -> Iterator[Record]:
    with document.path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
        with open_image(file) as image:
            at, pages = _taken_at(image), getattr(image, "n_frames", 1)
            pages = pages if image.format == "TIFF" else 1
            blocks: list[Block] = []
            for page in range(pages):
                reading.progress(document, page / pages)
                image.seek(page)
                ImageOps.exif_transpose(image, in_place=True)
                if page == 0:
                    width, height = image.size
                number = page + 1 if pages > 1 else None
                blocks += [Block(text, page=number) for text in _shown(image, reading)]

    like = Record(
        text="",
        title=document.stem,
        url=document.url,
        at=at,
        metadata={"width": width, "height": height},
        attachments=[Attached(document.path, document.name)],
    )
    first, *further = list(split_blocks(blocks, like)) or [like]
    caption = "" if document.depth else reading.options.get("caption") or ""
    parts = [caption.strip(), _BETWEEN_WORDS.sub(" ", document.stem).strip(), first.text]
    text = "\n\n".join(part for part in parts if part) or "image"
    # By its bytes, so that a new caption revises the memory and a new picture replaces it.
    yield replace(first, text=text, kind="image", external_id=f"image-{digest[:24]}")
    yield from further


@contextmanager
def open_image(file: IO[bytes]) -> Iterator[Image.Image]:
    """The image, not yet decoded. Damage that is met inside the block is `Unreadable` too."""
    too_large = Unreadable(
        f"it has more than {limits.IMAGE_PIXELS // 10**6} million pixels. Send a smaller copy."
    )
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(file, formats=_FORMATS)
        if image.width * image.height > limits.IMAGE_PIXELS:
            raise too_large
        yield image
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        file.seek(0)
        raise Unreadable(_why_unknown(file.read(12))) from None
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, RuntimeError) as error:
        raise Unreadable(_DAMAGED) from error


def small_copy(file: IO[bytes], *, side: int) -> Image.Image:
    """Upright, in RGB on white, and no larger than `side`."""
    with open_image(file) as image:
        image.draft("RGB", (side, side))
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I;16"):
            image = image.convert("I").point(lambda value: value / 256)
        image = image.convert("RGBA")
        image.thumbnail((side, side))
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def _why_unknown(head: bytes) -> str:
    if not head:
        return "it is empty."
    if head[4:] in _HEIC_BRANDS:
        return "it is a HEIC image, which cannot be read. Save it as JPEG."
    return "it is not a whole JPEG, PNG, GIF, WebP, AVIF, TIFF or BMP image. Send one of those."


def _taken_at(image: Image.Image) -> datetime | None:
    """Only the time is read from EXIF: the place is nobody's business."""
    details = image.getexif().get_ifd(ExifTags.IFD.Exif)
    time, zone = (
        str(details.get(tag, "")).strip("\0 ")
        for tag in (ExifTags.Base.DateTimeOriginal, ExifTags.Base.OffsetTimeOriginal)
    )
    for offset in (zone, "Z"):
        with suppress(ValueError):
            taken = datetime.strptime(time + offset, "%Y:%m:%d %H:%M:%S%z")
            # A camera's clock may be wrong, and a memory of the future would not be recalled.
            return taken if taken.year > 1800 and taken <= datetime.now(taken.tzinfo) else None
    return None


def _shown(image: Image.Image, reading: Reading) -> list[str]:
    """Paragraphs of text. Stray marks, which Tesseract finds in most photographs, are left out."""
    if not ocr.available():
        reading.warn("Text in images was not read, as Tesseract is not installed on the server.")
        return []
    try:
        text = ocr.read_image(image, reading)
    except Unreadable as problem:
        reading.warn(f"The text in an image was not read: {problem}")
        return []
    return text.split("\n\n") if _WORD.search(text) else []
