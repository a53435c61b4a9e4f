"""Gemini's activity from Google Takeout, as JSON or HTML, and Workspace's conversations."""

import pickle
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from tempfile import TemporaryFile
from typing import IO

from memory.readers.base import Document, Reading, Record, Unreadable
from memory.readers.chats import APPS
from memory.readers.chats.exports import NO_CHATS_IN_GEMS
from memory.readers.chats.messages import (
    EARLIEST,
    Item,
    digest,
    moment,
    objects,
    paragraphs,
    read_each,
    string,
    turn,
)
from memory.readers.chats.signs import GEMS
from memory.readers.decoding import open_text
from memory.readers.jsonstream import json_items
from memory.readers.markup import html_text

_APP = APPS["gemini"]
_PAUSE = timedelta(minutes=30)
"""Takeout names no conversations, so a longer pause is taken to end one."""
_TITLE_CHARS = 80
_HEAD_CHARS = 4096
_PRODUCT = re.compile(r"Gemini|Bard")
_PROMPTED = re.compile(r"(Prompted|Asked|Eingegebener Prompt:|送信したメッセージ:)\s")
_NOT_A_PROMPT = re.compile(r"(Gave feedback|Selected preferred draft|Used (Gemini|Bard|an Ass))")
_CANVAS = re.compile(r"Gemini[\s-]Canvas")
_CHAT_LINK = re.compile(r"gemini\.google\.com/(?:u/\d+/)?app/(\w+)")


def read(document: Document, reading: Reading) -> Iterator[Record]:
    with open_text(document) as text:
        head = text.read(_HEAD_CHARS).lstrip()
    if GEMS.match(head):
        raise Unreadable(f"it has no chats. {NO_CHATS_IN_GEMS}")
    if head.startswith("<"):
        # Its date parser is slow to load.
        from memory.readers.chats.takeout import html_activities

        items = html_activities(document, reading)
    else:
        items = json_items(document, reading)
    with TemporaryFile(dir=reading.folder) as file:
        history = _History(file)
        yield from read_each(items, partial(_item, history), reading, "entries")
        yield from _in_threads(history)


@dataclass
class _History:
    """Exchanges come newest first. They wait on disk to be given oldest first."""

    file: IO[bytes]
    places: list[tuple[datetime, int]] = field(default_factory=list)

    def add(self, exchange: list[Record]) -> None:
        self.places.append((exchange[0].at or EARLIEST, -self.file.tell()))
        pickle.dump(exchange, self.file)

    def __iter__(self) -> Iterator[list[Record]]:
        for _, place in sorted(self.places):
            self.file.seek(-place)
            yield pickle.load(self.file)


def _item(history: _History, item: Item) -> Iterator[Record]:
    if "conversation_turns" in item:
        yield from _workspace(item)
    elif exchange := _exchange(item):
        history.add(exchange)


def _exchange(activity: Item) -> list[Record]:
    title = string(activity["title"])
    if not _PRODUCT.search(f"{activity.get('header')} {activity.get('products')}"):
        return []
    pieces = objects(activity.get("safeHtmlItem"))
    answer = paragraphs(html_text(string(piece.get("html"))) for piece in pieces)
    if prefix := _PROMPTED.match(title):
        prompt = title[prefix.end() :].strip()
    elif _CANVAS.search(title):
        body = paragraphs(each.get("name") for each in objects(activity.get("subtitles"))[:1])
        prompt, answer = "", body or answer
    elif answer and not _NOT_A_PROMPT.match(title):
        # The prefix is translated, and cannot be told from the prompt in every language.
        prompt = title
    else:
        return []
    at = moment(activity.get("time"))
    link = _CHAT_LINK.search(f"{activity.get('titleUrl')} {activity.get('details')}")
    # To the second and without spacing, so that JSON and HTML give the same ids.
    key = digest(at and at.isoformat(timespec="seconds"), (prompt or title).split())
    return [
        _message(role, text, link[1] if link else "", None, at, f"{key}/{role}")
        for role, text in (("user", prompt), ("assistant", answer))
        if text
    ]


def _in_threads(exchanges: Iterable[list[Record]]) -> Iterator[Record]:
    titles: dict[str, str] = {}
    sitting, last = "gemini/undated", EARLIEST
    for exchange in exchanges:
        first = exchange[0]
        if first.at and first.at - last > _PAUSE:
            sitting = f"gemini/{first.at:%Y-%m-%dT%H:%M:%S}"
        last = first.at or last
        thread = first.thread or sitting
        title = titles.setdefault(thread, _opening(first.text))
        yield from (replace(record, thread=thread, title=title) for record in exchange)


def _workspace(chat: Item) -> Iterator[Record]:
    at = moment(chat.get("creation_time"))
    turns = objects(chat["conversation_turns"])
    thread = f"gemini/{digest(at or turns[:1])}"
    title = string(chat.get("title"))
    for number, each in enumerate(turns):
        asked, answered = each.get("user_turn") or {}, each.get("system_turn") or {}
        answer = paragraphs(piece.get("data") for piece in objects(answered.get("text")))
        for role, side, text in (
            ("user", asked, string(asked.get("prompt"))),
            ("assistant", answered, answer),
        ):
            if text:
                at = moment(side.get("turn_last_modified")) or at
                title = title or _opening(text)
                yield _message(role, text, thread, title, at, f"{thread}/{number}/{role}")


def _message(
    role: str, text: str, thread: str, title: str | None, at: datetime | None, key: str
) -> Record:
    return replace(turn(_APP, role, thread, title, at), text=text, external_id=key, scope=key)


def _opening(text: str) -> str:
    line = " ".join(text[: _TITLE_CHARS * 2].split())
    return line if len(line) <= _TITLE_CHARS else line[:_TITLE_CHARS].rsplit(" ", 1)[0] + "…"
