"""A skill's bytes as a download. No type is claimed for a file, so no browser shows or runs it."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from core.uploads import file_name
from skills.format import write_zip
from skills.models import Skill
from skills.services.versions import get_version, read_file, read_files


def zip_download(skill: Skill, number: int | None) -> HttpResponse:
    files = read_files(skill, number)
    return _download(write_zip([files]), f"{files.name}.zip", "application/zip")


def file_download(skill: Skill, number: int | None, path: str) -> HttpResponse:
    data = read_file(get_version(skill, number), path)
    return _download(data, file_name(path), "application/octet-stream")


def _download(data: bytes, name: str, media_type: str) -> HttpResponse:
    headers = {
        "Cache-Control": "no-store",
        "Content-Disposition": content_disposition_header(True, name) or "",
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "X-Content-Type-Options": "nosniff",
    }
    return HttpResponse(data, content_type=media_type, headers=headers)
