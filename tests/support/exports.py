"""Archives and chat exports, laid out as their apps write them."""

import io
import json
import tarfile
import tempfile
import zipfile
from pathlib import Path

from memory.readers.base import Document, Reading
from memory.readers.formats import detect, read_document

NOON = 1_714_564_800
"""2024-05-01 12:00 UTC."""


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), as_bytes(content), compression)
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(as_bytes(content))
            archive.addfile(info, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()


def format_of(content, name="upload"):
    with tempfile.TemporaryDirectory() as folder:
        return detect(_document(folder, content, name))


def read(content, name="upload", **options):
    """The records of a file, and the reading with its warnings."""
    with tempfile.TemporaryDirectory() as folder:
        reading = Reading(Path(folder), options)
        return list(read_document(_document(folder, content, name), reading)), reading


def said(content, **options):
    return [(record.author, record.text) for record in read(content, **options)[0]]


def _document(folder, content, name):
    path = Path(folder) / "upload"
    path.write_bytes(as_bytes(content))
    return Document(path, name)


def gpt_message(role, *parts, **fields):
    content = {"content_type": "text", "parts": list(parts)}
    return {"author": {"role": role}, "content": content, "recipient": "all"} | fields


def gpt_chat(*messages, id="chat-1", **fields):
    """A conversation with no branches. Its nodes are n1, n2... under the root n0."""
    mapping = {"n0": {"id": "n0", "parent": None, "message": None}}
    for number, message in enumerate(messages, 1):
        timed = {"create_time": NOON + number} | message
        mapping[f"n{number}"] = {"id": f"n{number}", "parent": f"n{number - 1}", "message": timed}
    chat = {"title": "Hobbies", "create_time": NOON, "mapping": mapping, "conversation_id": id}
    return chat | {"current_node": f"n{len(messages)}"} | fields


def claude_message(uuid, sender, text, minute=0, **fields):
    at = f"2024-05-01T12:{minute:02}:00.000000Z"
    return {"uuid": uuid, "sender": sender, "text": text, "created_at": at} | fields


def claude_chat(*messages):
    return {"uuid": "chat-1", "name": "Kiln", "chat_messages": list(messages)}


def gemini_entry(title, answer=None, time="12:00", **fields):
    entry = {"header": "Gemini Apps", "title": title, "time": f"2024-05-01T{time}:00.250Z"}
    return entry | ({"safeHtmlItem": [{"html": answer}]} if answer else {}) | fields


def slack_message(text, second=0, **fields):
    return {"type": "message", "user": "U1", "text": text, "ts": slack_ts(second)} | fields


def slack_ts(second):
    return f"{NOON + second}.000100"


def slack_files(*messages):
    return {
        "channels.json": [{"id": "C1", "name": "yard"}, {"id": "C2", "name": "quiet"}],
        "users.json": [
            {"id": "U1", "name": "ines", "profile": {"real_name": "Ines Vale", "display_name": ""}},
            {"id": "U2", "name": "tomas", "profile": {"email": "tomas@example.org"}},
        ],
        "integration_logs.json": [{"service_type": "Calendar"}],
        "yard/2024-05-01.json": list(messages),
    }
