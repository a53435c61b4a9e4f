import asyncio
from io import BytesIO

import pytest
from django.test import AsyncRequestFactory, Client
from django.urls import reverse
from PIL import ExifTags, Image

from core import limits
from core.uploads import Upload
from memory.files.blobs import put_blob
from memory.files.media_types import sniff
from memory.files.serving import file_response
from memory.files.thumbnails import thumbnail
from tests.memory.files.helpers import attached, download, picture

DIGITS = b"0123456789"


def test_only_those_who_may_read_the_memory_get_its_file(owner, outsider):
    file = attached(owner, DIGITS, collection="home")
    statuses = {
        owner.new_key("read"): 200,
        owner.new_key("ingest", collection="home"): 200,
        owner.new_key("read", collection="work"): 404,
        owner.new_key("write"): 403,
        outsider.key: 404,
        "": 401,
    }
    assert {key: download(key, file).status_code for key in statuses} == statuses
    assert download(owner.key, {"id": "%00"}).status_code == 404


@pytest.mark.parametrize("route", ["attachment", "attachment_thumbnail"])
def test_a_browser_needs_its_owners_session(owner, outsider, client, route):
    path = reverse(route, kwargs={"uid": attached(owner, picture())["id"]})
    assert client.get(path).status_code == 302
    client.force_login(owner.user)
    shown = client.get(path)
    assert Image.open(BytesIO(shown.getvalue())).size == (40, 20)
    assert shown["Cache-Control"] == "private, no-cache"
    assert shown["Content-Security-Policy"].startswith("sandbox;")
    held = {"If-None-Match": shown["ETag"]}
    assert client.get(path, headers=held).status_code == 304
    client.force_login(outsider.user)
    assert client.get(path, headers=held).status_code == 404


def test_ranges(owner, either_storage):
    file = attached(owner, DIGITS)

    def get(asked, **more):
        response = download(owner.key, file, Range=asked, **more)
        body = response.getvalue()
        assert int(response["Content-Length"]) == len(body)
        return response.status_code, response.get("Content-Range"), body

    assert get("bytes=2-4") == (206, "bytes 2-4/10", b"234")
    assert get("bytes=7-") == get("bytes=-3") == get("bytes=7-99") == (206, "bytes 7-9/10", b"789")
    assert get("bytes=-99") == (206, "bytes 0-9/10", DIGITS)
    for past in ("bytes=10-", "bytes=-0", f"bytes={'9' * 25}-"):
        assert get(past) == (416, "bytes */10", b"")
    for ignored in ("bytes=4-2", "bytes=0-1,4-5", "bytes=-", "lines=1-2"):
        assert get(ignored) == (200, None, DIGITS)
    assert get("bytes=2-4", **{"If-Range": '"other"'})[0] == 200
    assert get("bytes=2-4", **{"If-Range": f'"{file["sha256"]}"'})[0] == 206


@pytest.mark.parametrize(
    ("data", "media_type", "disposition"),
    [
        (picture(), "image/png", "inline"),
        (b"ID3\x04\0\0", "audio/mpeg", "inline"),
        (b'<?xml version="1.0"?>\n<svg onload="run()"/>', "image/svg+xml", "attachment"),
        (b"<!DOCTYPE html><script>run()</script>", "text/html", "attachment"),
        (b"%PDF-1.7", "application/pdf", "attachment"),
        ("Grüße".encode("utf-16"), "text/plain", "attachment"),
        (b"\0\1\2", "application/octet-stream", "attachment"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_bytes_decide_what_a_browser_may_show(owner, data, media_type, disposition):
    response = download(owner.key, attached(owner, data, 'é"\r\n.png'))
    assert (response["Content-Type"], response["X-Content-Type-Options"]) == (media_type, "nosniff")
    assert response["Content-Disposition"] == f"{disposition}; filename*=utf-8''%C3%A9%22.png"
    assert response.getvalue() == data


@pytest.mark.parametrize("format", ["JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF"])
def test_images_are_told_by_their_bytes_and_get_thumbnails(owner, format):
    data = picture(format=format)
    assert sniff(data) == Image.MIME[format]
    assert small(owner, data).size == (10, 5)


def test_under_asgi_a_file_is_read_as_it_is_sent_and_closed_when_the_client_leaves():
    file = BytesIO(bytes(4_000_000))

    async def leave_early():
        request = AsyncRequestFactory().get("/")
        response = file_response(request, file, size=4_000_000, name="a", media_type="audio/wav")
        assert len(await anext(aiter(response))) == file.tell() < 1_000_000

    asyncio.run(leave_early())
    assert file.closed


def test_the_route_is_in_the_openapi_document_of_those_who_may_use_it(owner):
    def is_described(key):
        document = Client().get("/api/openapi.json", headers={"X-API-Key": key}).json()
        return "/api/v1/attachments/{id}" in document["paths"]

    assert is_described(owner.new_key("read"))
    assert not is_described(owner.new_key("write"))


def small(person, data):
    made = thumbnail(put_blob(person.caller.space.pk, Upload(BytesIO(data))), side=10)
    return made and Image.open(BytesIO(made.data))


def test_a_thumbnail_is_upright_and_says_nothing_of_the_camera(owner):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "A photographer"})
    made = small(owner, picture(format="JPEG", exif=exif, comment="at home"))
    assert (made.size, dict(made.getexif()), made.info.get("comment")) == ((5, 10), {}, None)


def test_a_thumbnail_keeps_clear_parts_and_deep_greys(owner):
    assert small(owner, picture(mode="RGBA", colour=(0, 0, 0, 0))).getpixel((0, 0))[3] == 0
    assert small(owner, picture(mode="I;16", colour=32768)).getpixel((0, 0)) == (128, 128, 128)


def test_there_is_no_thumbnail_of_a_text_or_of_a_damaged_or_huge_image(owner, monkeypatch):
    assert small(owner, DIGITS) is None
    assert small(owner, picture()[:50]) is None
    monkeypatch.setattr(limits, "IMAGE_PIXELS", 799)
    assert small(owner, picture()) is None
