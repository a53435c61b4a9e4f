"""Zip, tar and compressed files: each file inside is read as if it had come alone."""

import re
from collections.abc import Iterator
from dataclasses import replace

from core import limits
from memory.readers import unpacking
from memory.readers.base import Document, OverLimit, Reading, Record, Unreadable
from memory.readers.chats import exports, is_from_chat, slack
from memory.readers.formats import read_document, read_inner, skip_part
from memory.readers.unpacking import Member, open_zip

__all__ = ["open_zip", "read"]

_COMPRESSED_SUFFIX = re.compile(r"\.(gz|bz2|xz)$", re.IGNORECASE)
_CAUSES_SHOWN = 3


def read(document: Document, reading: Reading) -> Iterator[Record]:
    if document.depth >= limits.ARCHIVE_NESTING:
        raise OverLimit(
            f"it holds archives nested more than {limits.ARCHIVE_NESTING} deep. Unpack it first."
        )
    head = unpacking.read_head(document.path)
    if unpacking.is_zip(head):
        with open_zip(document, reading) as archive:
            yield from _read_members(unpacking.zip_members(archive), document, reading)
    elif unpacking.is_compressed(head):
        yield from _read_compressed(document, reading)
    else:
        with unpacking.open_tar(document, reading) as members:
            yield from _read_members(members, document, reading)


def _read_compressed(document: Document, reading: Reading) -> Iterator[Record]:
    path = unpacking.decompress(document, reading)
    inner = replace(document, path=path, name=_COMPRESSED_SUFFIX.sub("", document.name))
    # Only a second wrapper counts as nesting, so a .tar.gz is one archive.
    if unpacking.is_compressed(unpacking.read_head(path)):
        inner = replace(inner, depth=document.depth + 1)
    yield from read_document(inner, reading)


def _read_members(members: list[Member], document: Document, reading: Reading) -> Iterator[Record]:
    reading.expand(0, files=len(members))
    if not any(member.size for member in members):
        raise Unreadable("it is an empty archive.")
    found = False
    seen: set[str] = set()
    for record in _read_each(members, document, reading):
        found = True
        # The files of a split export repeat such things as custom instructions.
        if record.external_id and is_from_chat(record):
            if record.external_id in seen:
                continue
            seen.add(record.external_id)
        yield record
    if not found and reading.warnings:
        causes = " ".join(reading.warnings[:_CAUSES_SHOWN])
        raise Unreadable(f"nothing in it could be read. {causes}")


def _read_each(members: list[Member], document: Document, reading: Reading) -> Iterator[Record]:
    slack_exports, members = exports.take_slack(members)
    for root, files in slack_exports.items():
        yield from slack.read_export(root, files, reading)
    wanted = [member for member in exports.choose(members, reading) if member.size]
    total, done = sum(member.size for member in wanted), 0
    for member in wanted:
        reading.progress(document, done / total)
        yield from _read_member(member, document, reading)
        done += member.size


def _read_member(member: Member, document: Document, reading: Reading) -> Iterator[Record]:
    try:
        path = member.unpack(reading)
    except Unreadable as error:
        skip_part(member.name, str(error), reading)
        return
    attached = False
    for record in read_inner(path, member.name, document, reading):
        attached = attached or any(each.path == path for each in record.attachments)
        yield record
    if not attached:
        path.unlink(missing_ok=True)
