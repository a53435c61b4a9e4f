"""The diagrams of a memory, for its page and at full size."""

import time
from base64 import b64encode
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from core import limits
from core.caller import Caller
from core.errors import NotFound
from core.pages import page
from core.registry import call
from memory.diagrams.drawing import Undrawable, draw
from memory.diagrams.finding import sources_in

_HEADERS = {"Content-Security-Policy": "sandbox; default-src 'none'"}


def figures_of(text: str) -> dict[str, Any]:
    """Each is a picture or a problem. Together they have the time that one may take."""
    sources = sources_in(text)
    deadline = time.monotonic() + limits.DIAGRAM_SECONDS
    figures = []
    for source in sources[: limits.DIAGRAMS]:
        if (left := deadline - time.monotonic()) <= 0:
            break
        try:
            figures.append({"picture": b64encode(draw(source, seconds=left)).decode()})
        except Undrawable as error:
            figures.append({"problem": error.message})
    return {"figures": figures, "left_out": len(sources) - len(figures)}


@require_safe
@page
def diagram(request: HttpRequest, caller: Caller, uid: str, number: int) -> HttpResponse:
    sources = sources_in(call(caller, "memory_get", {"id": uid}).data["text"])
    if not 1 <= number <= len(sources):
        raise NotFound("That memory has no such diagram.")
    return HttpResponse(draw(sources[number - 1]), "image/svg+xml", headers=_HEADERS)
