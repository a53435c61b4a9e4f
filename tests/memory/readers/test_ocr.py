import pytest
from PIL import Image, ImageDraw, ImageFont

from memory.readers import ocr
from memory.readers.base import Reading, Unreadable

pytestmark = pytest.mark.skipif(not ocr.available(), reason="Tesseract is not installed")


def sign(mode="L", paper="white", ink="black", lines=1):
    image = Image.new(mode, (900, 80 + 50 * lines), paper)
    text = "\n".join(["The greenhouse opens at nine on Monday"] * lines)
    ImageDraw.Draw(image).text((30, 30), text, ink, ImageFont.load_default(36), spacing=14)
    return image


@pytest.mark.parametrize(
    "picture",
    [
        sign,
        lambda: sign("RGBA", (0, 0, 0, 0)),
        lambda: sign().convert("I").point(lambda value: value * 200 + 9000).convert("I;16"),
        lambda: sign(lines=8).rotate(180),
    ],
    ids=["plain", "transparent", "16 bits", "upside down"],
)
def test_text_is_read(picture, tmp_path):
    assert "greenhouse opens at nine" in ocr.read_image(picture(), Reading(tmp_path))


def test_a_blank_picture_has_no_text(tmp_path):
    assert ocr.read_image(Image.new("RGB", (1, 1), "white"), Reading(tmp_path)) == ""


def test_a_language_that_is_not_installed_is_named(tmp_path):
    with pytest.raises(Unreadable, match="language elvish"):
        ocr.read_image(sign(), Reading(tmp_path, {"ocr_languages": "eng+elvish"}))


def test_a_run_that_takes_too_long_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(ocr, "_SECONDS", 0.001)
    with pytest.raises(Unreadable, match="too long"):
        ocr.read_image(sign(), Reading(tmp_path))
