"""Claude's export: conversations, projects and memories."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from memory.readers.base import Document, Reading, Record
from memory.readers.chats import APPS
from memory.readers.chats.messages import (
    Item,
    branch,
    digest,
    moment,
    objects,
    paragraphs,
    read_each,
    string,
    turn,
)
from memory.readers.jsonstream import json_items
from memory.readers.splitting import split_text

_APP = APPS["claude"]
_ROOT = "00000000-0000-4000-8000-000000000000"
_ROLES = {"human": "user", "user": "user", "assistant": "assistant"}
_WRITING_TOOLS = {"artifacts": "content", "create_file": "file_text"}
_UNSEEN = re.compile(
    r"<antThinking>.*?(</antThinking>|\Z)|</?antArtifact\b[^<>]*>"
    r"|(```\s*)?This block is not supported on your current device yet\.(?(2)\s*```)",
    re.DOTALL,
)


def read(document: Document, reading: Reading) -> Iterator[Record]:
    return read_each(json_items(document, reading), _item, reading, "conversations")


def _item(item: Item) -> Iterator[Record]:
    if item.keys() & {"conversations_memory", "project_memories"}:
        return _memories(item)
    return _project(item) if "prompt_template" in item else _conversation(item)


def _conversation(chat: Item) -> Iterator[Record]:
    title, at = string(chat.get("name")), moment(chat.get("created_at"))
    thread = str(chat.get("uuid") or digest(title, at))
    for key, message in _visible(chat):
        at = moment(message.get("created_at")) or at
        if not (role := _ROLES.get(message["sender"])):
            continue
        like = replace(turn(_APP, role, thread, title, at), external_id=f"{thread}/{key}")
        if text := _text(message):
            yield replace(like, text=text)
        for number, pasted in enumerate(objects(message.get("attachments"))):
            part = replace(like, external_id=f"{like.external_id}/{number}")
            yield from _file(pasted.get("file_name"), pasted.get("extracted_content"), part)


def _visible(chat: Item) -> Iterator[tuple[str, Item]]:
    listed = chat["chat_messages"] or []
    messages = {str(each.get("uuid") or number): each for number, each in enumerate(listed)}
    parents: dict[str, Any] = {}
    before = None
    for key, message in messages.items():
        parent = message.get("parent_message_uuid")
        parents[key] = parent if parent in messages or parent == _ROOT else before
        before = key
    times = {key: moment(message.get("created_at")) for key, message in messages.items()}
    for key in branch(parents, times, chat.get("current_leaf_message_uuid")):
        yield key, messages[key]


def _text(message: Item) -> str:
    # `text` repeats the blocks, the model's thinking among them.
    blocks = objects(message.get("content"))
    text = paragraphs(map(_block_text, blocks))
    if not text and all(block.get("type") == "text" for block in blocks):
        text = string(message.get("text"))
    return _UNSEEN.sub("", text).strip() if message["sender"] == "assistant" else text


def _block_text(block: Item) -> Any:
    if block.get("type") == "tool_use" and block.get("name") in _WRITING_TOOLS:
        return (block.get("input") or {}).get(_WRITING_TOOLS[block["name"]])
    return block.get("text") if block.get("type") in ("text", "voice_note") else None


def _project(project: Item) -> Iterator[Record]:
    if project.get("is_starter_project"):
        return
    title, at = string(project.get("name")), moment(project.get("created_at"))
    thread = str(project.get("uuid") or digest(title, at))
    like = turn(_APP, "user", thread, title, at)
    for name, memory_type, kind in (
        ("description", "semantic", "note"),
        ("prompt_template", "procedural", "instructions"),
    ):
        if text := string(project.get(name)):
            key = f"{thread}/{name}"
            yield replace(like, text=text, type=memory_type, kind=kind, external_id=key)
    for number, doc in enumerate(objects(project.get("docs"))):
        key = f"{thread}/{doc.get('uuid') or number}"
        part = replace(like, external_id=key, at=moment(doc.get("created_at")) or at)
        yield from _file(doc.get("filename"), doc.get("content"), part)


def _file(name: Any, text: Any, like: Record) -> Iterator[Record]:
    """Pasted and uploaded text has no author: whoever shared it need not have written it."""
    title = " › ".join(filter(None, (like.title, string(name))))
    like = replace(like, type="semantic", kind="passage", title=title, author=None)
    for number, record in enumerate(split_text(string(text), like)):
        yield replace(record, external_id=f"{like.external_id}/{number}", metadata={"app": _APP})


def _memories(item: Item) -> Iterator[Record]:
    """Claude wrote these about the person, so they are the assistant's inferences."""
    texts = {
        "conversations": item.get("conversations_memory"),
        **(item.get("project_memories") or {}),
    }
    for key, text in texts.items():
        like = turn(_APP, "assistant", f"memory/{key}", "Claude's memory", None)
        like = replace(like, type="semantic", kind="memory", evidence="inferred")
        yield from split_text(string(text), like)
