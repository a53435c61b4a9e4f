"""E-mail: one message (eml), or a mailbox of them (mbox)."""

import codecs
import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message
from itertools import chain, dropwhile

from core import limits
from memory.readers import formats, mime
from memory.readers.base import Attached, Document, OverLimit, Reading, Record, Unreadable
from memory.readers.decoding import open_text
from memory.readers.fields import as_time
from memory.readers.quotes import Quotes
from memory.readers.splitting import split_text
from memory.readers.text import unwrap

_WHOLE_CHARS = 4_000
"""A mail up to this long is one memory."""
_HEAD_BYTES = 4096
_MOST_ADDRESSES = 100
_SEPARATOR = re.compile(rb"From (?:\S+\s*$|.{0,300}\d\d?:\d\d.*\d{4}|.{0,300}\d{4} \d\d:\d\d)")
_HEADER = re.compile(rb"[!-9;-~]+:")
_ESCAPED = re.compile(rb">+From ")
_REPLY_PREFIXES = re.compile(r"^(?:(?:re|aw|sv|fwd?|wg)\s*:\s*)+", re.I)


def read(document: Document, reading: Reading) -> Iterator[Record]:
    quotes = Quotes()
    size, done = document.path.stat().st_size or 1, 0
    for number, (data, is_alone) in enumerate(_messages(document), start=1):
        done += len(data)
        reading.progress(document, min(1, done / size))
        try:
            message = _parse(data, document, reading)
            yield from _records(message, quotes, document, reading)
        except (Unreadable, RecursionError) as error:
            if is_alone or isinstance(error, OverLimit):
                raise
            cause = error if isinstance(error, Unreadable) else "it is nested too deeply."
            reading.warn(f"{document.name}: message {number} was left out: {cause}")


def _lines(document: Document) -> Iterator[bytes]:
    """As bytes, because each part of a mail has its own encoding."""
    with document.path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        # An editor has saved it again, as UTF-16 or with the line ends of old Macs.
        if b"\0" in head[:8] or b"\n" not in head:
            with open_text(document) as text:
                yield from map(str.encode, text)
        else:
            file.seek(len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0)
            yield from file


def _messages(document: Document) -> Iterator[tuple[bytes, bool]]:
    """Each message, and whether it is the only one."""
    lines = dropwhile(bytes.isspace, _lines(document))
    first = next(lines, b"")
    if not first.startswith(b"From ") or first.startswith(b"From :"):
        yield b"".join(chain([first], lines)), True
        return
    held, is_alone = [first], True
    for line in lines:
        # Not every program escapes "From " in a body, so a header has to follow it.
        if len(held) > 1 and _SEPARATOR.match(held[-1]) and _HEADER.match(line):
            yield _unescaped(held[:-1]), False
            held, is_alone = held[-1:], False
        held.append(line)
    yield _unescaped(held), is_alone


def _unescaped(lines: list[bytes]) -> bytes:
    return b"".join(line[1:] if _ESCAPED.match(line) else line for line in lines)


def _parse(data: bytes, document: Document, reading: Reading) -> Message:
    message = message_from_bytes(data)
    if mime.is_encrypted(message):
        raise Unreadable("it is encrypted. Save a decrypted copy from your mail program.")
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects):
        if not data.endswith(b"\n"):
            raise Unreadable("it is cut off before its end. Save or export it again.")
        # Some senders never close a message, so this one may be whole.
        reading.warn(f"{document.name}: “{mime.header(message, 'subject')}” may be cut off.")
    return message


def _records(
    message: Message, quotes: Quotes, document: Document, reading: Reading
) -> Iterator[Record]:
    like = _described(message)
    contents = list(mime.contents(message))
    files = [each for each in contents if isinstance(each, mime.File) and each.data]
    body = "\n\n".join(each for each in contents if isinstance(each, str))
    text = _own_words(body, message, like, quotes)
    text = text or like.title or ", ".join(file.name for file in files)
    records = [replace(like, text=text)] if text else []
    if len(text) > _WHOLE_CHARS:
        records = list(split_text(text, like))
    for number, record in enumerate(records[1:], start=2):
        record.external_id = like.external_id and f"{like.external_id}#{number}"
    kept = [_keep(file, reading) for file in files]
    if kept and records:
        records[0].attachments = kept[: limits.ATTACHMENTS]
    if len(kept) > limits.ATTACHMENTS:
        reading.warn(f"{document.name}: a mail keeps its first {limits.ATTACHMENTS} files only.")
    yield from records
    for file, attached in zip(files, kept, strict=True):
        if file.is_decoration:
            continue
        for record in formats.read_inner(
            attached.path, file.name, document, reading, encoding=file.charset
        ):
            yield replace(record, thread=record.thread or like.thread, at=record.at or like.at)


def _described(message: Message) -> Record:
    own = mime.message_ids(message, "message-id")[:1]
    name, address = next(iter(mime.people(message, "from")), ("", ""))
    metadata: dict[str, str | list[str]] = {"from": address} if address else {}
    for field in ("to", "cc", "bcc"):
        if addresses := [each for _, each in mime.people(message, field) if each]:
            metadata[field] = addresses[:_MOST_ADDRESSES]
    labels = next(
        csv.reader([mime.header(message, "x-gmail-labels")[: limits.LONG_NAME_CHARS]]), []
    )
    return Record(
        text="",
        type="episodic",
        kind="email",
        title=mime.header(message, "subject") or None,
        author=name or address or None,
        at=as_time(mime.header(message, "date"))
        or as_time(mime.header(message, "received").rpartition(";")[2]),
        thread=next(iter(_answered(message) + own), None),
        tags=[label.strip() for label in labels if label.strip()],
        metadata=metadata,
        external_id=own[0] if own else None,
    )


def _answered(message: Message) -> list[str]:
    """The ids of the mails before it in its thread, the first one first."""
    return mime.message_ids(message, "references") + mime.message_ids(message, "in-reply-to")


def _own_words(body: str, message: Message, like: Record, quotes: Quotes) -> str:
    body = "\n".join(line.rstrip() for line in body.split("\n"))
    subject = _REPLY_PREFIXES.sub("", like.title or "")
    is_reply = subject != (like.title or "")
    text = quotes.removed_from(body, _answered(message)[:-10:-1] + [subject] * is_reply)
    sender = (like.author or "", like.metadata.get("from", ""))
    quotes.remember(filter(None, (like.external_id, subject)), body, sender)
    paragraphs = re.split(r"\n{2,}", text.strip())
    return "\n\n".join(unwrap(paragraph.split("\n")) for paragraph in paragraphs)


def _keep(file: mime.File, reading: Reading) -> Attached:
    reading.expand(len(file.data))
    path = reading.new_path()
    path.write_bytes(file.data)
    return Attached(path, file.name)
