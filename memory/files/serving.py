"""Answering a request with a stored file, in a way that lets nothing in it run."""

import asyncio
import re
from collections.abc import AsyncIterator, Generator
from io import BytesIO
from typing import IO

from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header, parse_etags

from core.errors import NotFound
from core.uploads import file_name
from memory.files.blobs import open_blob
from memory.files.media_types import is_inert
from memory.files.thumbnails import thumbnail
from memory.models import Attachment

CACHING = "private, no-cache"
"""A browser may keep a copy but asks before each use, so erasing and revoking hold at once."""

_CHUNK_BYTES = 256 * 1024
_ONE_RANGE = re.compile(r"bytes=([0-9]{0,30})-([0-9]{0,30})", re.IGNORECASE)
_HEADERS = {
    "Accept-Ranges": "bytes",
    "Cache-Control": CACHING,
    "Content-Security-Policy": "sandbox; default-src 'none'; img-src 'self'; media-src 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def attachment_response(request: HttpRequest, attachment: Attachment) -> HttpResponseBase:
    blob = attachment.blob
    return file_response(
        request,
        open_blob(blob),
        size=blob.size,
        name=attachment.name,
        media_type=blob.media_type,
        version=blob.sha256,
    )


def thumbnail_response(request: HttpRequest, attachment: Attachment, side: int) -> HttpResponseBase:
    if (picture := thumbnail(attachment.blob, side=side)) is None:
        raise NotFound("That attachment is not an image that can be shown.")
    return file_response(
        request,
        BytesIO(picture.data),
        size=len(picture.data),
        name=f"thumbnail.{picture.media_type.removeprefix('image/')}",
        media_type=picture.media_type,
        version=f"{attachment.blob.sha256}-{side}",
    )


def file_response(
    request: HttpRequest,
    file: IO[bytes],
    *,
    size: int,
    name: str,
    media_type: str,
    version: str | None = None,
) -> HttpResponseBase:
    """Streams the file, or the range that was asked for, and closes it. `version` is its ETag."""
    etag = f'"{version}"' if version else None
    headers = _HEADERS | ({"ETag": etag} if etag else {})
    held = {tag.removeprefix("W/") for tag in parse_etags(request.headers.get("If-None-Match", ""))}
    if held & {etag, "*"}:
        file.close()
        return HttpResponse(status=304, headers=headers)

    is_same_file = request.headers.get("If-Range", etag) == etag
    asked = _asked_range(request.headers.get("Range", ""), size) if is_same_file else None
    if asked is not None and not asked:
        file.close()
        return HttpResponse(status=416, headers=headers | {"Content-Range": f"bytes */{size}"})
    part = asked or range(size)
    if asked:
        headers["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
    disposition = content_disposition_header(not is_inert(media_type), file_name(name))
    headers |= {"Content-Length": str(len(part)), "Content-Disposition": disposition or ""}

    chunks = _chunks(file, range(0) if request.method == "HEAD" else part)
    # Given the other kind of iterator, either kind of server reads all of it into memory first.
    is_async = isinstance(getattr(request, "_request", request), ASGIRequest)
    return StreamingHttpResponse(
        _off_the_loop(chunks) if is_async else chunks,
        content_type=media_type,
        status=206 if asked else 200,
        headers=headers,
    )


def _asked_range(header: str, size: int) -> range | None:
    """Empty if it lies past the end. None for several ranges or a malformed one: all is sent."""
    if not (found := _ONE_RANGE.fullmatch(header.strip())):
        return None
    first, last = found.groups()
    if not first:
        return range(max(0, size - int(last)), size) if last else None
    if last and int(last) < int(first):
        return None
    return range(int(first), min(size, int(last) + 1) if last else size)


def _chunks(file: IO[bytes], part: range) -> Generator[bytes, None, None]:
    with file:
        file.seek(part.start)
        left = len(part)
        while left and (chunk := file.read(min(left, _CHUNK_BYTES))):
            left -= len(chunk)
            yield chunk


async def _off_the_loop(chunks: Generator[bytes, None, None]) -> AsyncIterator[bytes]:
    """Dropped half-way, this drops `chunks`, which closes the file once any read has ended."""
    while chunk := await asyncio.to_thread(next, chunks, b""):
        yield chunk
