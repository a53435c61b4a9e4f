"""Fetches what a link or a search stands for. It runs in the worker."""

from collections.abc import Callable
from pathlib import Path

from core.errors import InvalidArgument
from core.fetching import Fetcher, Refused, check_url
from memory.web.downloading import download
from memory.web.found import Found, Obtained
from memory.web.searching import search_web
from memory.web.video.fetching import NoVideo, fetch_video
from memory.web.video.recognising import is_video_site, shows_video

__all__ = ["Found", "Obtained", "obtain"]


def obtain(
    *,
    url: str | None,
    search: str | None,
    folder: Path,
    etag: str = "",
    last_modified: str = "",
    keep: bool = False,
    tick: Callable[[], None],
) -> Obtained:
    """Raises `Unavailable` for a failure that may pass, else `InvalidArgument` or `TooLarge`."""
    if search:
        return search_web(search, folder=folder, tick=tick)
    url = (url or "").strip()
    check_url(url)
    try:
        with Fetcher(tick=tick) as fetcher:
            page = download(fetcher, url, folder=folder, etag=etag, last_modified=last_modified)
    except InvalidArgument as error:
        # A video site may turn a plain request away, and still answer yt-dlp.
        if isinstance(error, Refused) or not is_video_site(url):
            raise
        try:
            return fetch_video(url, folder=folder, keep=keep, tick=tick)
        except NoVideo:
            raise error from None
    if page.not_modified or not shows_video(page.documents[0].document, asked=url):
        return page
    try:
        video = fetch_video(url, folder=folder, keep=keep, tick=tick)
    except NoVideo as reason:
        page.warnings.append(f"The link was read as a page, since no video was found: {reason}")
        return page
    except BaseException:
        page.documents[0].document.path.unlink()
        raise
    page.documents[0].document.path.unlink()
    video.etag, video.last_modified = page.etag, page.last_modified
    return video
