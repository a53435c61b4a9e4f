"""The process that runs yt-dlp. In its folder it reads order.json and leaves answer.json."""

import json
import logging
import os
import re
import resource
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from yt_dlp.downloader.dash import DashSegmentsFD
from yt_dlp.downloader.hls import HlsFD
from yt_dlp.downloader.http import HttpFD
from yt_dlp.utils import determine_protocol, unified_timestamp

from core import limits
from core.errors import FerneryError, InvalidArgument, TooLarge, Unavailable
from core.fetching import Refused
from memory.web.video.network import GuardedYoutubeDL
from memory.web.video.subtitles import choose_subtitles

# Each of these makes its requests through the guard. The others start programs.
_DOWNLOADERS = {
    "http": HttpFD,
    "https": HttpFD,
    "m3u8": HlsFD,
    "m3u8_native": HlsFD,
    "http_dash_segments": DashSegmentsFD,
}
_NATIVE = f"[protocol~='^({'|'.join(_DOWNLOADERS)})$']"
# Whisper hears 16 kHz mono, for which 32 kbit/s is enough.
_TO_HEAR = {
    "format": f"(bestaudio[abr>=?32]/bestaudio/best){_NATIVE}",
    "format_sort": ["lang", "+size", "+br", "+res"],
}
_TO_KEEP = {"format": f"(best/bestaudio){_NATIVE}", "format_sort": ["lang", "res:720"]}
_OPTIONS = {
    "logger": logging.Logger("yt-dlp", logging.CRITICAL),
    "noprogress": True,
    "noplaylist": True,
    "extract_flat": "in_playlist",
    "playlist_items": "1:2",
    "writesubtitles": True,
    "writeautomaticsub": True,
    "ignore_no_formats_error": True,
    "skip_unavailable_fragments": False,
    "check_formats": False,
    "retries": 2,
    "fragment_retries": 2,
    "cachedir": False,
    "proxy": "",
    "js_runtimes": {},
}
_STARTS_A_PROGRAM = {"subprocess.Popen", "os.exec", "os.posix_spawn", "os.system"}
_PLAYER = "HTML5MediaEmbed"
_ADDRESS = re.compile(r"\w+://\S+")


class _NoVideo(FerneryError):
    code = "no_video"


def main() -> None:
    order = json.loads(Path("order.json").read_text())
    parent = os.getppid()

    def end_if_orphaned() -> None:
        if os.getppid() != parent:
            os._exit(1)

    with suppress(ValueError, OSError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (limits.READER_MEMORY_BYTES,) * 2)
    sys.addaudithook(_forbid_programs)
    options = _OPTIONS | (_TO_KEEP if order["keep"] else _TO_HEAR)
    ydl = GuardedYoutubeDL(options, allowed=order["allowed"], tick=end_if_orphaned)
    try:
        answer = _fetch(ydl, order["url"], keep=order["keep"])
    except FerneryError as error:
        answer = {"code": error.code, "error": error.message}
    Path("answer.json").write_text(json.dumps(answer))


def _forbid_programs(event: str, _: tuple[Any, ...]) -> None:
    """yt-dlp hands some work to ffmpeg or a browser if it finds one, past the guard."""
    if event in _STARTS_A_PROGRAM:
        raise FileNotFoundError("no other program may be started")


def _fetch(ydl: GuardedYoutubeDL, url: str, *, keep: bool) -> dict[str, Any]:
    video = _extract(ydl, url)
    title = video.get("title") or ""
    answer = {
        # yt-dlp numbers a page's players, even when there is only one.
        "title": title.removesuffix(" (1)") if video.get("extractor_key") == _PLAYER else title,
        "author": video.get("uploader") or video.get("channel"),
        "timestamp": video.get("timestamp") or unified_timestamp(video.get("upload_date")),
        "warnings": [],
    }
    if not keep and (track := choose_subtitles(video)):
        extension = "srt" if track["ext"] == "srt" else "vtt"
        wanted = {"http_headers": video.get("http_headers") or {}, **track, "ext": extension}
        try:
            return answer | _download(ydl, wanted, "subtitles")
        except FerneryError as error:
            answer["warnings"] = [f"The subtitles could not be fetched: {error.message}"]
    if not video.get("url"):
        raise _lack(ydl, "it has neither subtitles nor sound that can be downloaded.")
    return answer | _download(ydl, video, "media")


def _extract(ydl: GuardedYoutubeDL, url: str) -> dict[str, Any]:
    try:
        video = ydl.extract_info(url, download=False)
        if len(entries := video.get("entries") or []) == 1:
            video = ydl.process_ie_result(entries[0], download=False)
    except Exception as error:
        raise _lack(ydl, _reason(error)) from None
    if video.get("entries") and video.get("extractor_key") not in ("Generic", _PLAYER):
        raise InvalidArgument("The link is to a playlist or a channel. Give each video's own link.")
    if "entries" in video:
        raise _NoVideo("the page has no single video.")
    if video.get("is_live") or video.get("live_status") == "is_upcoming":
        raise InvalidArgument("The link is to a live stream. Send it again when it has ended.")
    return video


def _download(ydl: GuardedYoutubeDL, wanted: dict[str, Any], name: str) -> dict[str, str]:
    path = Path(name)
    try:
        if wanted.get("data"):
            path.write_text(wanted["data"], encoding="utf-8")
        else:
            _DOWNLOADERS[determine_protocol(wanted)](ydl, ydl.params).download(name, wanted)
    except Exception as error:
        raise ydl.trouble or _undownloadable(_reason(error)) from None
    if not path.exists() or not path.stat().st_size:
        raise ydl.trouble or _undownloadable("the file is empty.")
    return {"file": name, "extension": wanted["ext"].replace("unknown_video", "mp4")}


def _undownloadable(reason: str) -> InvalidArgument:
    return InvalidArgument(f"The video cannot be downloaded. Send its file instead: {reason}")


def _lack(ydl: GuardedYoutubeDL, reason: str) -> FerneryError:
    if isinstance(ydl.trouble, Refused | TooLarge | Unavailable):
        return ydl.trouble
    return _NoVideo(reason)


def _reason(error: Exception) -> str:
    """yt-dlp's own words, less the addresses and ids, which may be secret."""
    cause = (getattr(error, "exc_info", None) or (None, error))[1]
    words = getattr(cause, "orig_msg", None) or str(cause)
    return _ADDRESS.sub("(an address)", words.removeprefix("ERROR: "))[:300]


if __name__ == "__main__":
    main()
