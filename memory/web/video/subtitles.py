"""Which of a video's subtitles say what is spoken."""

from typing import Any

_UNKNOWN = "und"
# yt-dlp calls a file "unknown_video" when its address has no extension.
_FORMATS = ("vtt", "srt", "unknown_video")


def choose_subtitles(video: dict[str, Any]) -> dict[str, Any] | None:
    """A person's before automatic ones. A translation is never chosen over the speech itself."""
    written = _readable(video.get("subtitles"))
    automatic = _readable(video.get("automatic_captions"))
    # YouTube translates automatic captions into every language, and marks the original.
    original = [code for code in automatic if code.endswith("-orig")]
    spoken = _language(video.get("language") or next(iter(original), _UNKNOWN))
    if spoken == _UNKNOWN and len(automatic) == 1:
        spoken = _language(next(iter(automatic)))
    for tracks in (written, {code: automatic[code] for code in [*original, *automatic]}):
        for code, track in tracks.items():
            if _language(code) == spoken:
                return track
    if spoken == _UNKNOWN:
        return next(iter(written.values()), None)
    return written.get(_UNKNOWN)


def _readable(languages: dict[str, list[dict[str, Any]]] | None) -> dict[str, dict[str, Any]]:
    chosen: dict[str, dict[str, Any]] = {}
    for code, tracks in (languages or {}).items():
        if usable := [track for track in tracks if track.get("ext") in _FORMATS]:
            chosen[code or _UNKNOWN] = min(usable, key=lambda track: _FORMATS.index(track["ext"]))
    return chosen


def _language(code: str) -> str:
    from yt_dlp.utils import ISO639Utils

    first = code.lower().replace("_", "-").partition("-")[0]
    return ISO639Utils.long2short(first) or first
