"""The text in a picture, by the Tesseract program."""

import os
import re
import shutil
import subprocess
from functools import cache
from io import BytesIO

from PIL import Image

from core import limits
from memory.readers.base import Reading, Unreadable

MOST_PIXELS = 16_000_000
"""A larger picture is shrunk. An A4 page at 400 dots an inch just fits."""
_MOST_SIDE = 30_000
# It must end before the reader is taken to have hung.
_SECONDS = limits.READER_STALL_SECONDS * 0.75
# Each language slows every page, and some systems install more than a hundred.
_MOST_LANGUAGES = 6


def available() -> bool:
    return shutil.which("tesseract") is not None


def read_image(image: Image.Image, reading: Reading) -> str:
    """Its lines in reading order, with a blank line between paragraphs; "" if it shows none."""
    arguments = ["stdin", "stdout", "-l", _languages(reading)]
    if "osd" in _installed():
        arguments += ["--psm", "1"]  # Turns a page that was scanned sideways or upside down.
    text = _run(arguments, _gray(image))
    return re.sub(r"\n\s*\n", "\n\n", text).strip()


def _gray(image: Image.Image) -> bytes:
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    elif image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda value: value / 256)
    image = image.convert("L")
    scale = min((MOST_PIXELS / (image.width * image.height)) ** 0.5, _MOST_SIDE / max(image.size))
    if scale < 1:
        image = image.resize((int(image.width * scale) or 1, int(image.height * scale) or 1))
    image.save(file := BytesIO(), "PPM")
    return file.getvalue()


def _languages(reading: Reading) -> str:
    installed = [name for name in _installed() if name not in ("osd", "equ", "snum")]
    asked = re.findall(r"[^+,\s]+", reading.options.get("ocr_languages") or "")
    if missing := [name for name in asked if name not in installed]:
        raise Unreadable(f"Tesseract has no data for the language {missing[0]}. Install it.")
    if not installed:
        raise Unreadable("Tesseract has no language data. Install the data for your language.")
    if not asked and len(installed) > _MOST_LANGUAGES and "eng" in installed:
        reading.warn("Text in pictures was read as English. The server can be set to others.")
        return "eng"
    return "+".join(asked or sorted(installed, key=lambda name: name != "eng"))


@cache
def _installed() -> list[str]:
    return _run(["--list-langs"]).splitlines()[1:]


def _run(arguments: list[str], data: bytes = b"") -> str:
    try:
        done = subprocess.run(
            ["tesseract", *arguments],
            input=data,
            capture_output=True,
            timeout=_SECONDS,
            check=True,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        )
    except subprocess.TimeoutExpired:
        raise Unreadable("Tesseract took too long over it. Send a cleaner scan.") from None
    except (subprocess.CalledProcessError, OSError) as error:
        raise Unreadable("Tesseract failed on it. Check that `tesseract` runs.") from error
    return done.stdout.decode(errors="replace")
