"""Attachments and their thumbnails, for a signed-in browser."""

from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_safe

from core.caller import Caller
from core.pages.views import View, page
from memory.files.attachments import find_attachment
from memory.files.serving import CACHING, attachment_response, thumbnail_response

THUMBNAIL_SIDE = 512


def _file_page(view: Any) -> View:
    """A page that the browser may keep, which no other is."""
    uncached = page(view)

    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response = uncached(request, **arguments)
        if "ETag" in response:
            response["Cache-Control"] = CACHING
        return response

    return require_safe(wrapper)


@_file_page
def attachment(request: HttpRequest, caller: Caller, uid: str) -> HttpResponseBase:
    return attachment_response(request, find_attachment(caller, uid))


@_file_page
def thumbnail(request: HttpRequest, caller: Caller, uid: str) -> HttpResponseBase:
    return thumbnail_response(request, find_attachment(caller, uid), THUMBNAIL_SIDE)
