"""Recognising a chat export by the start of one of its files."""

import re
from contextlib import suppress
from itertools import islice

import ijson

_KEYS = [
    ("chatgpt", {"mapping", "current_node"}),
    ("chatgpt", {"mapping", "create_time"}),
    ("claude", {"chat_messages", "uuid"}),
    ("claude", {"docs", "prompt_template"}),
    ("claude", {"conversations_memory"}),
    ("claude", {"project_memories"}),
    ("gemini", {"conversation_turns"}),
]
_ITEM_PREFIXES = ("", "item", "conversations.item")
_EVENTS = 20_000
_PREFIX_CHARS = 1_000
# What ijson refuses, and numbers so long that its C code does not survive them.
_LENIENT = re.compile(r"(?<=[:,\s])(NaN|-?Infinity)\b|-?\d{1000,}")
_CHATGPT_NODE = re.compile(r'"author"\s*:\s*\{[^{}]*(\{[^{}]*\}[^{}]*)?"role"\s*:')
_GEMINI_ACTIVITY = re.compile(
    r'"(header"\s*:|products"\s*:\s*\[)\s*"[^"]{0,30}(Gemini|Bard)\b', re.A
)
_GEMINI_CELL = re.compile(r'mdl-typography--title">[^<]{0,30}(Gemini|Bard)\b', re.A)
_SLACK_MESSAGE = re.compile(r'"ts"\s*:\s*"\d{9,10}\.\d{6}"')
GEMS = re.compile(r"\s*(<\w[^<>]*>\s*)*<b>Name:</b>.{0,500}<b>Instructions:</b>", re.DOTALL)


def json_app(head: str) -> str | None:
    keys = _item_keys(head)
    for app, needed in _KEYS:
        if needed <= keys:
            return app
    if "mapping" in keys and _CHATGPT_NODE.search(head):
        return "chatgpt"
    if {"header", "title"} <= keys and _GEMINI_ACTIVITY.search(head):
        return "gemini"
    if {"type", "ts", "text"} <= keys and head.startswith("[") and _SLACK_MESSAGE.search(head):
        return "slack"
    return None


def html_app(head: str) -> str | None:
    return "gemini" if _GEMINI_CELL.search(head) or GEMS.match(head) else None


def _item_keys(head: str) -> set[str]:
    """The keys of the first items, as far as the text goes."""
    keys = set()
    strict = _LENIENT.sub(" 0", head).encode(errors="replace")
    events = ijson.parse(strict, multiple_values=True, buf_size=512)
    with suppress(ijson.JSONError, ValueError, ArithmeticError):
        for prefix, event, value in islice(events, _EVENTS):
            if event == "map_key" and prefix in _ITEM_PREFIXES:
                keys.add(value)
            elif len(prefix) > _PREFIX_CHARS:
                break
    return keys
