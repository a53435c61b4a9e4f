"""One address, saved as one file."""

import mimetypes
from contextlib import closing
from email.message import Message
from pathlib import Path
from uuid import uuid4

import httpx2

from core.fetching import Fetcher, status_error, without_credentials
from core.uploads import file_name
from memory.readers.base import Document
from memory.web.found import Found, Obtained


def download(
    fetcher: Fetcher, url: str, *, folder: Path, etag: str = "", last_modified: str = ""
) -> Obtained:
    conditions = {"If-None-Match": etag, "If-Modified-Since": last_modified}
    headers = {name: value for name, value in conditions.items() if value}
    with closing(fetcher.send(url, headers=headers)) as response:
        if response.status_code == httpx2.codes.NOT_MODIFIED and headers:
            return Obtained(etag=etag, last_modified=last_modified, not_modified=True)
        if not response.is_success:
            raise status_error(response)
        path = folder / uuid4().hex
        try:
            with path.open("wb") as file:
                file.writelines(fetcher.chunks(response))
        except BaseException:
            path.unlink(missing_ok=True)
            raise
    document = Document(
        path=path,
        name=_name(response),
        url=without_credentials(response.url),
        encoding=response.charset_encoding,
    )
    return Obtained(
        documents=[Found(document)],
        etag=_validator(response, "ETag"),
        last_modified=_validator(response, "Last-Modified"),
    )


def _name(response: httpx2.Response) -> str:
    header = Message()
    header["Content-Disposition"] = response.headers.get("Content-Disposition", "")
    name = header.get_filename() or response.url.path.rstrip("/").rpartition("/")[2]
    if "." not in name:
        media_type = response.headers.get("Content-Type", "").partition(";")[0].strip()
        # Servers give these two to any file, so they say nothing about it.
        vague = media_type in ("application/octet-stream", "text/plain")
        extension = None if vague else mimetypes.guess_extension(media_type)
        name = (name or response.url.host) + (extension or "")
    return file_name(name)


def _validator(response: httpx2.Response, name: str) -> str:
    """Empty unless it can be stored and sent back."""
    value = response.headers.get(name, "")
    return value if value.isascii() and value.isprintable() and len(value) <= 255 else ""
