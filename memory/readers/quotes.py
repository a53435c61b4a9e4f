"""Taking out of a reply what it only quotes from a mail that was already read."""

import re
from collections import OrderedDict
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

_REMEMBERED_CHARS = 50_000_000
_LEAST_UNMARKED_CHARS = 20
_LAYOUT = re.compile(r"[\s>]+")
_HEADER_LINE = re.compile(r"[-_]{5,}.*|[\w-]{2,12} ?: .*")


class _Mail(NamedTuple):
    squeezed: str
    sender: tuple[str, ...]


class Quotes:
    """The latest mails of one file, by their ids and subjects."""

    def __init__(self) -> None:
        self._mails: OrderedDict[str, _Mail] = OrderedDict()
        self._chars = 0

    def remember(self, keys: Iterable[str], text: str, sender: Iterable[str]) -> None:
        mail = _Mail(_squeezed(text), tuple(filter(None, sender)))
        for key in keys:
            if replaced := self._mails.pop(key, None):
                self._chars -= len(replaced.squeezed)
            self._mails[key] = mail
            self._chars += len(mail.squeezed)
        while self._chars > _REMEMBERED_CHARS:
            self._chars -= len(self._mails.popitem(last=False)[1].squeezed)

    def removed_from(self, text: str, keys: Iterable[str]) -> str:
        """A quote that differs from the earlier mail by as much as a word stays."""
        lines = text.split("\n")
        for mail in filter(None, map(self._mails.get, keys)):
            lines = _without_copy(_without_marked(lines, mail), mail)
        return "\n".join(lines).strip() or text


def _squeezed(text: str) -> str:
    return _LAYOUT.sub("", text)


def _without_marked(lines: list[str], mail: _Mail) -> list[str]:
    kept: list[str] = []
    for is_quoted, group in groupby(lines, key=lambda line: line.startswith(">")):
        run = list(group)
        if is_quoted and _squeezed("".join(run)) in mail.squeezed:
            kept = _without_attribution(kept, mail)
        else:
            kept += run
    return kept


def _without_copy(lines: list[str], mail: _Mail) -> list[str]:
    """Outlook, and HTML mail, put the whole earlier mail at the end, with no marks."""
    start, size = len(lines), 0
    while start and size < len(mail.squeezed):
        start -= 1
        size += len(_squeezed(lines[start]))
    if size >= _LEAST_UNMARKED_CHARS and _squeezed("".join(lines[start:])) == mail.squeezed:
        return _without_attribution(lines[:start], mail)
    return lines


def _without_attribution(lines: list[str], mail: _Mail) -> list[str]:
    """Without a closing "On 3 May, Ann wrote:", or the From, To and Subject of a copy."""
    end = len(lines)
    while end and not lines[end - 1].strip():
        end -= 1
    start = end
    while start and _HEADER_LINE.fullmatch(lines[start - 1]):
        start -= 1
    if end - start < 3:
        last = lines[end - 1] if end else ""
        is_dated = last.endswith(":") and re.search(r"\d:\d\d|\d{4}|\w@\w|wrote:$", last)
        start = end - 1 if is_dated else end
    names_sender = any(name in " ".join(lines[start:end]) for name in mail.sender)
    return lines[:start] if names_sender else lines
