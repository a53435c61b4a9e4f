"""A memory's files and its place in a recording: `{% load attachments %}`."""

from collections.abc import Mapping
from typing import Any

from django import template

from memory import rendering
from memory.files.media_types import PICTURES

register = template.Library()

_FILES_IN_A_LIST = 4
_LONGEST_RECORDING_SECONDS = 10**7


@register.filter
def offset(memory: Mapping[str, Any]) -> str:
    """Where in its recording a passage of speech begins, as a player shows it."""
    start = _start(memory) if memory.get("kind") == "speech" else None
    return "" if start is None else rendering.clock(start)


@register.inclusion_tag("memory/parts/media.html")
def media(memory: Mapping[str, Any], whole: bool = False) -> dict[str, Any]:
    """Thumbnails and players. In a list, links to the other files too, and only the first few."""
    files = memory.get("attachments", [])
    shown = files if whole else files[:_FILES_IN_A_LIST]
    shaped = [(_shape(file), file) for file in shown]
    start = _start(memory) or 0
    return {
        "files": [(shape, file) for shape, file in shaped if shape != "link" or not whole],
        "more": len(files) - len(shown),
        "whole": whole,
        "start": f"{start:.2f}",
        "clock": rendering.clock(start) if start else "",
    }


def _shape(file: Mapping[str, Any]) -> str:
    if not file["url"]:
        return "link"
    kind = file["media_type"].partition("/")[0]
    return kind if kind in ("audio", "video") or file["media_type"] in PICTURES else "link"


def _start(memory: Mapping[str, Any]) -> float | None:
    """Metadata is the caller's own, and may hold anything under this name."""
    start: Any = (memory.get("metadata") or {}).get("start")
    is_offset = type(start) in (int, float) and 0 <= start < _LONGEST_RECORDING_SECONDS
    return start if is_offset else None
