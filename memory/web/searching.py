"""The best results of a query to the operator's SearXNG, each fetched through the guard."""

import json
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

import httpx2
from django.conf import settings

from core import limits
from core.errors import InvalidArgument, TooLarge, Unavailable
from core.fetching import Fetcher, status_error
from memory.readers.base import Document
from memory.web.downloading import download
from memory.web.found import Found, Obtained


def check_search() -> None:
    if not settings.SEARXNG_URL:
        raise InvalidArgument(
            "Web search is not set up. The operator can name a SearXNG in FERNERY_SEARXNG_URL."
        )


def search_web(query: str, *, folder: Path, tick: Callable[[], None]) -> Obtained:
    obtained = Obtained()
    for url, result in _results(query, tick).items():
        document: Document | None
        try:
            with _fetcher(tick, guarded=True) as fetcher:
                document = download(fetcher, url, folder=folder).documents[0].document
        except (InvalidArgument, TooLarge, Unavailable) as error:
            document = _snippet(url, result, folder)
            outcome = "Only the snippet of" if document else "Nothing of"
            obtained.warnings.append(f"{outcome} {url} was read: {error.message}")
        if document:
            title, author = _text(result, "title") or None, _text(result, "author") or None
            obtained.documents.append(Found(document, title, author, _published(result), url))
    if not obtained.documents and not obtained.warnings:
        obtained.warnings.append("The search found nothing.")
    return obtained


def _fetcher(tick: Callable[[], None], *, guarded: bool) -> Fetcher:
    size, seconds = limits.SEARCH_RESULT_BYTES, limits.SEARCH_RESULT_SECONDS
    return Fetcher(tick=tick, max_bytes=size, seconds=seconds, guarded=guarded)


def _results(query: str, tick: Callable[[], None]) -> dict[str, dict[str, Any]]:
    """By address, best first."""
    answer = _ask(query, tick)
    results: dict[str, dict[str, Any]] = {}
    for result in answer["results"]:
        url = _text(result, "url") if isinstance(result, dict) else ""
        if url.startswith(("http://", "https://")) and len(results) < limits.SEARCH_RESULTS:
            results.setdefault(url, result)
    if not results and answer.get("unresponsive_engines"):
        raise Unavailable("The search engines behind SearXNG did not answer. Try again later.")
    return results


def _ask(query: str, tick: Callable[[], None]) -> dict[str, Any]:
    check_search()
    base = httpx2.URL(settings.SEARXNG_URL)
    url = base.copy_with(path=base.path.rstrip("/").removesuffix("/search") + "/search")
    url = url.copy_merge_params({"q": query, "format": "json"})
    with _fetcher(tick, guarded=False) as fetcher, closing(fetcher.send(str(url))) as response:
        if response.status_code == httpx2.codes.FORBIDDEN:
            raise InvalidArgument(
                "SearXNG refuses to answer in JSON. "
                "The operator can add json to search.formats in its settings.yml."
            )
        if response.is_success:
            with suppress(ValueError):
                answer = json.loads(b"".join(fetcher.chunks(response)))
                if isinstance(answer, dict) and isinstance(answer.get("results"), list):
                    return answer
        elif isinstance(error := status_error(response), Unavailable):
            raise Unavailable(f"SearXNG at {error.message}")
    raise InvalidArgument(
        f"The search server's answer (status {response.status_code}) is not SearXNG's JSON. "
        "The operator should check FERNERY_SEARXNG_URL."
    )


def _snippet(url: str, result: dict[str, Any], folder: Path) -> Document | None:
    if not (text := _text(result, "content")):
        return None
    path = folder / uuid4().hex
    path.write_text(text, encoding="utf-8", errors="replace")
    return Document(path=path, name="snippet.txt", url=url, encoding="utf-8")


def _text(result: dict[str, Any], name: str) -> str:
    value = result.get(name)
    return value.strip() if isinstance(value, str) else ""


def _published(result: dict[str, Any]) -> datetime | None:
    try:
        return datetime.fromisoformat(_text(result, "publishedDate"))
    except ValueError:
        return None
