"""The words of a Slack message, as its readers saw them."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from memory.readers.chats.messages import Item, objects, string

_SPAN = re.compile(r"<([@#!]|(?=[a-z][\w+.-]*:))([^<>|]+)(?:\|([^<>]*))?>")
_FILE_TOKEN = re.compile(r"[?&](amp;)?t=xox[\w-]+")
_ESCAPES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}
_NO_FALLBACK = "This content can't be displayed."
_ATTACHMENT_FIELDS = ("pretext", "title", "text")
_LINES = ("rich_text", "rich_text_list", "context")
_MENTIONS = {"user": "<@{user_id}>", "channel": "<#{channel_id}>", "broadcast": "<!{range}>"}


def message_text(message: Item, names: Mapping[str, str]) -> str:
    """Files are named but not linked: an export's links carry an access token."""
    own = string(message.get("text")).removeprefix(_NO_FALLBACK)
    blocks = objects(message.get("blocks"))
    # A person's blocks repeat the text. An app's are the message, and its text only a summary.
    if not own or any(block.get("type") != "rich_text" for block in blocks):
        shown = "\n".join(filter(None, map(_block_text, blocks)))
        own = shown if own in shown else f"{own}\n{shown}".strip()
    attached = [line for each in objects(message.get("attachments")) for line in _attached(each)]
    files = [
        string(each.get("title") or each.get("name")) for each in objects(message.get("files"))
    ]
    lines = [own, *attached, *(f"[File: {name}]" for name in files if name)]
    text = _FILE_TOKEN.sub("", "\n".join(filter(None, lines)))
    text = _SPAN.sub(partial(_span, names), text)
    return re.sub("|".join(_ESCAPES), lambda escape: _ESCAPES[escape[0]], text).strip()


def _span(names: Mapping[str, str], span: re.Match[str]) -> str:
    mark, target, label = span.groups()
    if mark == "!":
        return label or "@" + target.partition("^")[0].replace("subteam", "group")
    if mark:
        return mark + (names.get(target) or label or target)
    bare = re.sub(r"^(mailto:|tel:|https?://)", "", target)
    return target if not label else label if label in (target, bare) else f"{label} ({target})"


def _attached(attachment: Item) -> Iterator[str]:
    """Not the preview of a link or of another message, which are someone else's words."""
    if attachment.keys() & {"from_url", "original_url", "is_msg_unfurl", "is_share"}:
        return
    lines = [string(attachment.get(name)) for name in _ATTACHMENT_FIELDS]
    for each in objects(attachment.get("fields")):
        lines.append(": ".join(str(each[name]) for name in ("title", "value") if each.get(name)))
    lines += map(_block_text, objects(attachment.get("blocks")))
    yield from lines if any(lines) else [string(attachment.get("fallback"))]


def _block_text(block: Any) -> str:
    if not isinstance(block, dict):
        return block if isinstance(block, str) else ""
    kind = block.get("type")
    if kind in _MENTIONS:
        return _MENTIONS[kind].format_map(block)
    if kind == "link":
        return f"<{block['url']}|{block.get('text') or ''}>"
    if kind == "emoji":
        return f":{block['name']}:"
    if kind == "actions":
        return ""
    inner = [block.get("text"), *objects(block.get("fields")), *objects(block.get("elements"))]
    joint = "\n" if kind in _LINES or "fields" in block else ""
    return joint.join(filter(None, map(_block_text, inner)))
