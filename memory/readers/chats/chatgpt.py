"""ChatGPT's conversations.json: the branch of each conversation that its owner last saw."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from memory.readers.base import Document, Reading, Record
from memory.readers.chats import APPS
from memory.readers.chats.messages import (
    EARLIEST,
    Item,
    branch,
    digest,
    moment,
    paragraphs,
    read_each,
    string,
    turn,
)
from memory.readers.jsonstream import json_items

_APP = APPS["chatgpt"]
_SPOKEN_TYPES = ("text", "multimodal_text")
# These spans show a name or a link's words inside the sentence; all others are citations.
_NAMING_SPAN = re.compile(
    r'\ue200(?:entity\ue202\["[^"]*", ?"|product_entity\ue202\["[^"]*", ?")((?>(?:[^"\\]|\\.)*))'
    r"[^\ue200\ue201]*\ue201|\ue200(?:url|link_title|video)\ue202([^\ue200-\ue202]*+)"
    r"[^\ue200\ue201]*\ue201"
)
_CITATION = re.compile(
    r" ?(\ue200[^\ue200\ue201]*+(\ue201|\Z)|【[^【】†]*†[^【】]*】"
    r"|:contentReference\[oaicite:\d+\]\{index=\d+\})|[\ue200-\ue206]"
)
_FENCED = re.compile(r"```(.*)```", re.DOTALL)
_CUSTOM_FIELDS = [
    ("about_user_message", "user_profile", "semantic"),
    ("about_model_message", "user_instructions", "procedural"),
]


def read(document: Document, reading: Reading) -> Iterator[Record]:
    export = _Export()
    items = json_items(document, reading)
    yield from read_each(items, export.conversation, reading, "conversations")
    yield from export.instructions.values()
    if export.withheld:
        reading.warn(f'Conversations marked "do not remember" left out: {export.withheld:,}.')


@dataclass
class _Export:
    withheld: int = 0
    instructions: dict[str, Record] = field(default_factory=dict)
    """Custom instructions recur in every chat. Each wording is kept once, at its first use."""

    def conversation(self, chat: Item) -> Iterator[Record]:
        if chat.get("is_do_not_remember"):
            self.withheld += 1
            return
        title, at = chat.get("title"), moment(chat.get("create_time"))
        thread = str(chat.get("conversation_id") or chat.get("id") or digest(title, at))
        for key, message in _visible(chat):
            at = moment(message.get("create_time")) or at
            self._note_instructions(message, at)
            role = (message.get("author") or {}).get("role")
            if role in ("user", "assistant"):
                like = turn(_APP, role, thread, title, at)
                yield from _said(message, replace(like, external_id=f"{thread}/{key}"))

    def _note_instructions(self, message: Item, at: datetime | None) -> None:
        plain = (message.get("metadata") or {}).get("user_context_message_data") or {}
        content = message.get("content") or {}
        for plain_name, wrapped_name, memory_type in _CUSTOM_FIELDS:
            wrapped = string(content.get(wrapped_name))
            fenced = _FENCED.search(wrapped)
            if not (text := string(plain.get(plain_name) or (fenced[1] if fenced else wrapped))):
                continue
            key = f"instructions/{digest(text)}"
            known = self.instructions.get(key)
            if not known or (at or EARLIEST) < (known.at or EARLIEST):
                like = turn(_APP, "user", key, "Custom instructions", at)
                self.instructions[key] = replace(
                    like, text=text, type=memory_type, kind="instructions", external_id=key
                )


def _visible(chat: Item) -> Iterator[tuple[str, Item]]:
    nodes = {key: node or {} for key, node in chat["mapping"].items()}
    above = {child: key for key, node in nodes.items() for child in node.get("children") or ()}
    parents = {key: node.get("parent") or above.get(key) for key, node in nodes.items()}
    messages = {key: node.get("message") or {} for key, node in nodes.items()}
    times = {key: moment(message.get("create_time")) for key, message in messages.items()}
    for key in branch(parents, times, chat.get("current_node")):
        yield key, messages[key]


def _said(message: Item, like: Record) -> Iterator[Record]:
    content, metadata = message.get("content") or {}, message.get("metadata") or {}
    recipient = message.get("recipient") or "all"
    if metadata.get("is_visually_hidden_from_conversation") or message.get("channel") == "analysis":
        return
    if recipient == "bio":
        # What ChatGPT chose to remember is its own conclusion, not something the person said.
        like = replace(like, type="semantic", kind="memory", evidence="inferred")
    elif recipient != "all" or content.get("content_type", "text") not in _SPOKEN_TYPES:
        return
    if message.get("status") == "in_progress" or _stopped(metadata):
        like.metadata["interrupted"] = True
    parts = content.get("parts") or [content.get("text")]
    text = paragraphs(part.get("text") if isinstance(part, dict) else part for part in parts)
    text = _NAMING_SPAN.sub(lambda span: span[1] or span[2] or "", text)
    if text := _CITATION.sub("", text).strip():
        yield replace(like, text=text)


def _stopped(metadata: Item) -> bool:
    return (metadata.get("finish_details") or {}).get("type") == "interrupted"
