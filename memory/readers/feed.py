"""RSS and Atom feeds."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

import feedparser

from memory.readers.base import Document, Reading, Record, Unreadable
from memory.readers.decoding import decode
from memory.readers.fields import as_url
from memory.readers.markup import html_blocks
from memory.readers.splitting import Block, split_blocks

_ENCODING = re.compile(rb"\s*<\?xml[^>]{0,100}?encoding\s*=\s*[\"']([\w-]+)")
_DECLARATION = re.compile(r"\A\s*(?:<\?xml\s[^>]*>)?")
_END = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF)\s*>", re.I)


def read(document: Document, reading: Reading) -> Iterator[Record]:
    feed = _parse(document)
    for number, entry in enumerate(feed.entries):
        reading.progress(document, number / len(feed.entries))
        title = " ".join(" ".join(b.text for b in _blocks(entry.get("title_detail"))).split())
        blocks = _body(entry) or [Block(title)]
        words = "\n".join([title, *(block.text for block in blocks)])
        key = entry.get("id") or f"{entry.get('link', '')} {title}".strip()
        key = key or sha256(words.encode()).hexdigest()
        like = Record(
            text="",
            title=title or None,
            author=_author(entry) or _author(feed.feed),
            at=_time(entry),
            url=as_url(entry.get("link")),
            tags=list(dict.fromkeys(tag.term for tag in entry.get("tags", []) if tag.term)),
            metadata={"feed": name} if (name := feed.feed.get("title")) else {},
            scope=key,
        )
        for place, record in enumerate(split_blocks(blocks, like), start=1):
            record.external_id = key if place == 1 else f"{key}#{place}"
            yield record


def _parse(document: Document) -> Any:
    data = document.path.read_bytes()
    stated = _ENCODING.match(data)
    xml = decode(data, stated[1].decode() if stated else document.encoding)
    headers = {"content-type": "application/xml; charset=utf-8"}
    if document.url:
        headers["content-location"] = document.url
    # A stream, because feedparser takes a string or bytes for an address or a path to open.
    feed = feedparser.parse(
        io.BytesIO(_DECLARATION.sub("", xml).encode()),
        response_headers=headers,
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not feed.get("version") and not feed.entries:
        raise Unreadable("it is not an RSS or Atom feed. Check the address or the file.")
    if feed.bozo and not _END.search(xml):
        raise Unreadable("it is cut off before its end. Download it again.")
    return feed


def _blocks(detail: Any) -> list[Block]:
    if not detail:
        return []
    if "html" in detail.type:
        return list(html_blocks(detail.value))
    return [Block(text) for text in re.split(r"\n\s*\n", detail.value) if text.strip()]


def _body(entry: Any) -> list[Block]:
    """The fullest of its texts: a summary most often repeats the start of the content."""
    details = [*entry.get("content", []), entry.get("summary_detail")]
    return max(map(_blocks, details), key=lambda blocks: sum(len(each.text) for each in blocks))


def _author(holder: Any) -> str | None:
    return holder.get("author_detail", {}).get("name") or holder.get("author") or None


def _time(entry: Any) -> datetime | None:
    for name in ("published_parsed", "updated_parsed"):
        if parsed := dict.get(entry, name):
            with suppress(ValueError):
                year, month, day, hour, minute, second = parsed[:6]
                return datetime(year, month, day, hour, minute, second, tzinfo=UTC)
    return None
