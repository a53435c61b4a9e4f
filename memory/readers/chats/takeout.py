"""Google's "My Activity" page, as the entries that its JSON form would have."""

import re
from collections.abc import Iterator
from html import unescape

from memory.readers.base import Document, Reading, Unreadable
from memory.readers.chats.local_dates import LocalDates
from memory.readers.chats.messages import Item
from memory.readers.decoding import open_text, share_read

_CHUNK_CHARS = 1024 * 1024
_ENTRY = re.compile(r'<div\s+class="outer-cell')
_CELL = re.compile(r'<div\s+class="content-cell[^>]*>')
_BREAK = re.compile(r"<br\s*/?>")
_BLOCK = re.compile(r"<(p|h[1-6]|ul|ol|pre|table|blockquote|div|hr)[\s>]")
_LINK = re.compile(r'<a href="([^"]*)"')
_TAG = re.compile(r"<[^<>]*>")
_DATE_LINE = re.compile(r"(?=.{12,70}$)(?=.*\d{4}).*\d[:.]\d\d[:.]\d\d(?!\d).*")
_ATTACHED = re.compile(r"-\s*<a\s|<img\s|Attached \d+ files?\.$|\d+ generated images?\.$")


def html_activities(document: Document, reading: Reading) -> Iterator[Item]:
    dates = LocalDates(reading)
    return (_activity(entry, dates) for entry in _entries(document, reading))


def _entries(document: Document, reading: Reading) -> Iterator[str]:
    """The page can be hundreds of megabytes, on one line."""
    held, begun = "", False
    with open_text(document) as text:
        while chunk := text.read(max(_CHUNK_CHARS, len(held))):
            *whole, held = _ENTRY.split(held + chunk)
            for entry in whole:
                if begun:
                    reading.progress(document, share_read(text, document))
                    yield entry
                begun = True
    if "</html>" not in held and "</body>" not in held:
        raise Unreadable("it is cut off before its end. Export or download it again.")
    if begun:
        yield held


def _activity(entry: str, dates: LocalDates) -> Item:
    """Its first cell has the prompt, the attachments, the date and the answer, in that order."""
    header, body, *rest = [*_CELL.split(entry), ""]
    block = _BLOCK.search(body)
    end = block.start() if block else len(body)
    lines = [line.strip() for line in _BREAK.split(body[:end])]
    while lines and not _plain(lines[-1]):
        lines.pop()
    dated = [n for n, line in enumerate(lines) if n and _DATE_LINE.fullmatch(_plain(line))]
    # A prompt can hold a date too. Where that leaves doubt, the words go to the assistant.
    cut = (dated[-1] if dated[-1] == len(lines) - 1 else dated[0]) if dated else len(lines)
    prompt = [_plain(line) for line in lines[:cut] if not _ATTACHED.match(line)]
    at = dates.read(_plain(lines[cut]) if dated else "")
    return {
        "header": _plain(header.partition(">")[2]),
        "title": "\n".join(prompt),
        "subtitles": [{"name": "\n".join(prompt[1:])}],
        "time": at and at.isoformat(),
        "details": [*_LINK.findall("".join(lines[:1])), *rest],
        "safeHtmlItem": [{"html": "<br>".join(lines[cut + 1 :]) + body[end:]}],
    }


def _plain(html: str) -> str:
    return unescape(_TAG.sub("", html)).strip()
