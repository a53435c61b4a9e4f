import io
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from core import limits
from memory.readers import image, ocr
from memory.readers.base import Document, Reading, Unreadable
from tests.support.media import picture

KINDS = ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "TIFF", "BMP"]
needs_tesseract = pytest.mark.skipif(not ocr.available(), reason="Tesseract is not installed")


@pytest.fixture
def no_tesseract(monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: False)


@pytest.fixture
def reading(tmp_path):
    return Reading(tmp_path, {"ocr_languages": "eng"})


@pytest.fixture
def read(reading):
    def read(data, name="photo.png", **options):
        (path := reading.new_path()).write_bytes(data)
        reading.options |= options
        return list(image.read(Document(path, name), reading))

    return read


def exif(time, zone=None, orientation=1):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = time
    if zone:
        tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.OffsetTimeOriginal] = zone
    tags.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (57.0, 12.0, 30.0)
    return tags


@pytest.mark.parametrize("kind", KINDS)
def test_an_image_is_its_caption_and_name_with_the_file(read, reading, no_tesseract, kind):
    data = picture(kind=kind)

    [record] = read(data, "oldHarbour_at-dusk.img", caption="Boats at anchor")

    assert (record.kind, record.text) == ("image", "Boats at anchor\n\nold Harbour at dusk")
    assert [each.path.read_bytes() for each in record.attachments] == [data]
    assert "Tesseract is not installed" in reading.warnings[0]


def test_exif_gives_the_time_and_the_upright_size_but_not_the_place(read, no_tesseract):
    tags = exif("2021:06:05 14:30:00", "+02:00", orientation=6)

    [record] = read(picture(kind="JPEG", exif=tags))

    assert record.at == datetime(2021, 6, 5, 12, 30, tzinfo=UTC)
    assert record.metadata == {"width": 200, "height": 640}


@pytest.mark.parametrize("time", ["0000:00:00 00:00:00", "2999:01:01 00:00:00", "soon"])
def test_a_time_that_cannot_be_right_is_left_out(read, no_tesseract, time):
    assert read(picture(kind="JPEG", exif=exif(time)))[0].at is None


@needs_tesseract
def test_each_page_of_a_scan_is_read(read):
    first, second = (
        Image.open(io.BytesIO(picture(text=text)))
        for text in ("Invoice for the water pump", "Payment is due in March")
    )
    first.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=[second])

    records = read(file.getvalue(), "scan.tif")

    assert [(each.kind, each.page, each.text) for each in records] == [
        ("image", 1, "scan\n\nInvoice for the water pump"),
        ("passage", 2, "Payment is due in March"),
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_off_image_is_refused(read, no_tesseract, kind):
    whole = picture(kind=kind, text="Half of this is missing")
    with pytest.raises(Unreadable, match=r"cut off|not a whole"):
        read(whole[: len(whole) * 2 // 3])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 1 1\n", "not a whole JPEG"),
    ],
)
def test_what_is_no_readable_image_is_refused_by_cause(read, data, cause):
    with pytest.raises(Unreadable, match=cause):
        read(data)


@pytest.mark.parametrize("height", [limits.IMAGE_PIXELS // 10_000 + 1, 10**6])
def test_too_many_pixels_are_refused_from_the_header(read, height):
    data = bytearray(picture(kind="BMP", size=(1, 1)))
    data[18:26] = (10_000).to_bytes(4, "little") + height.to_bytes(4, "little")
    with pytest.raises(Unreadable, match="million pixels"):
        read(data)


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=30)
@given(kind=st.sampled_from(KINDS), at=st.integers(0, 200), junk=st.binary(min_size=1))
def test_damaged_bytes_give_a_picture_or_a_refusal(kind, at, junk):
    data = bytearray(picture("red", kind=kind, size=(40, 30)))
    data[at : at + len(junk)] = junk
    try:
        copy = image.small_copy(io.BytesIO(data), side=16)
    except Unreadable:
        return
    assert (copy.mode, max(copy.size) <= 16) == ("RGB", True)
