"""An export for people: a zip of a folder of Markdown notes, which opens in Obsidian."""

import re
import shutil
import unicodedata
from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import PurePosixPath
from typing import IO, Any
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile

import yaml

from core.errors import NotFound
from memory.bundles.paths import distinct_name
from memory.bundles.selection import Selection
from memory.bundles.tables import shown
from memory.files.blobs import open_blob
from memory.models import Blob
from memory.rendering import one_line
from memory.sql import Packed, array, fetch

_ROOT = "Fernery"
_FILES = "attachments"
_NAME_BYTES = 120
_WORDS_IN_A_NAME = 8
# What Windows refuses in a name, and what Obsidian reads as part of a link.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*#^\[\]]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_NOT_IN_A_TAG = re.compile(r"[^\w/-]+")
_UNSHOWN = ("text", "space", "attachments", "about_from", "about_until")

_IDS = Packed(id=("i8", "id"))
_IN_READING_ORDER = f"""
SELECT string_agg({_IDS.row}, ''::bytea ORDER BY first, page NULLS FIRST, position, id) FROM (
    SELECT id, page, position, min(id) OVER (PARTITION BY collection_id, source, thread) AS first
    FROM memory_memory WHERE id = ANY(%(pks)s::int8[])
) AS placed
"""


def write_vault(selection: Selection, file: IO[bytes]) -> None:
    [(packed,)] = fetch(_IN_READING_ORDER, {"pks": array(selection.pks)})
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.mkdir(_ROOT, 0o755)
        vault = _Vault(selection, archive)
        for _, memories in groupby(shown(selection, _IDS.read(packed)["id"]), _note_of):
            vault.add_note(memories)
        vault.add_files()


class _Vault:
    def __init__(self, selection: Selection, archive: ZipFile) -> None:
        self._selection, self._archive = selection, archive
        self._taken = {_FILES: 1}
        self._folders: dict[str, str] = {}
        self._files: dict[str, str] = {}
        self._attachments: dict[str, str] = {}

    def add_note(self, memories: Iterator[dict[str, Any]]) -> None:
        first, second = next(memories), next(memories, None)
        if (collection := f"{first['space']} {first['collection']}") not in self._folders:
            folder = " - ".join(filter(None, (first["owner"], first["collection"])))
            self._folders[collection] = distinct_name(_safe(folder), self._taken)
        name = f"{self._folders[collection]}/{_safe(_name_of(first))}.md"
        path = f"{_ROOT}/{distinct_name(name, self._taken)}"
        with self._archive.open(path, "w", force_zip64=bool(second)) as note:
            if second is None:
                fields = {name: value for name, value in first.items() if name not in _UNSHOWN}
                note.write(f"{_front_matter(fields)}\n{self._body(first)}".encode())
                return
            fields = {
                name: first[name] for name in ("owner", "collection", "source", "thread", "at")
            }
            shared = [tag for tag in first["tags"] if tag in second["tags"]]
            note.write(_front_matter(fields | {"tags": shared}).encode())
            before: dict[str, Any] = {}
            for memory in chain([first, second], memories):
                note.write(f"\n{_lead_in(memory, before, shared)}{self._body(memory)}".encode())
                before = memory

    def add_files(self) -> None:
        for sha256, path in self._files.items():
            self._selection.advance(0)
            try:
                stored = open_blob(Blob.objects.get(attachments__uid=self._attachments[sha256]))
            except NotFound:
                self._selection.warn(f"The bytes of {path} are not on this server.")
                continue
            with stored, self._archive.open(f"{_ROOT}/{path}", "w", force_zip64=True) as packed:
                shutil.copyfileobj(stored, packed)

    def _body(self, memory: dict[str, Any]) -> str:
        return "\n\n".join([memory["text"].strip(), *map(self._link, memory["attachments"])]) + "\n"

    def _link(self, attachment: dict[str, Any]) -> str:
        name, sha256 = PurePosixPath(_UNSAFE.sub(" ", attachment["name"])), attachment["sha256"]
        if not (self._selection.media and attachment["url"]):
            return f"Attachment: {name}"
        if sha256 not in self._files:
            path = f"{_FILES}/{_safe(name.stem)}{name.suffix[:12].rstrip()}"
            self._attachments[sha256] = attachment["id"]
            self._files[sha256] = distinct_name(path, self._taken)
        is_shown = attachment["media_type"].startswith(("image/", "audio/", "video/"))
        return f"{'!' * is_shown}[{name}](../{quote(self._files[sha256])})"


def _note_of(memory: dict[str, Any]) -> object:
    together = (memory["source"], memory["thread"])
    return (memory["space"], memory["collection"], *together) if any(together) else memory["id"]


def _name_of(memory: dict[str, Any]) -> str:
    source, thread, title = memory["source"], memory["thread"], memory["title"]
    if thread and (memory["type"] == "episodic" or memory["kind"] != "passage"):
        return title or thread
    if source or thread:
        named = (thread or source).removesuffix(".md")
        return title if title and "://" in named else named
    return title or memory["key"] or " ".join(memory["text"].split()[:_WORDS_IN_A_NAME])


def _safe(name: str) -> str:
    spaced = one_line(_UNSAFE.sub(" ", unicodedata.normalize("NFC", name)))
    short = spaced.encode()[:_NAME_BYTES].decode(errors="ignore").strip(". ")
    return f"_{short}" if _DEVICE.match(short) else short or "Untitled"


def _tags(tags: list[str]) -> list[str]:
    return [tag for each in tags if (tag := _NOT_IN_A_TAG.sub("-", each).strip("-"))]


def _front_matter(fields: dict[str, Any]) -> str:
    fields = fields | {"tags": _tags(fields["tags"])}
    given = {name: value for name, value in fields.items() if value not in (None, [], {})}
    return f"---\n{yaml.safe_dump(given, allow_unicode=True, sort_keys=False)}---\n"


def _lead_in(memory: dict[str, Any], before: dict[str, Any], shared_tags: list[str]) -> str:
    """What comes above one memory of a note: a heading if it is new, who spoke, the page."""
    lines, marks = [], []
    if memory["title"] and memory["title"] != before.get("title"):
        lines.append(f"## {one_line(memory['title'])}")
    if memory["kind"] != "passage":
        marks += [f"**{one_line(memory['author'])}**"] if memory["author"] else []
        marks.append(f"{memory['at'][:10]} {memory['at'][11:16]} UTC")
    if memory["page"] is not None and memory["page"] != before.get("page"):
        marks.append(f"page {memory['page']}")
    if memory["origin"]:
        marks.append(f"given by {one_line(memory['origin'])}")
    if memory["status"] != "current":
        marks.append(memory["status"])
    marks += [f"#{tag}" for tag in _tags([tag for tag in memory["tags"] if tag not in shared_tags])]
    lines += [" · ".join(marks)] if marks else []
    return "".join(f"{line}\n\n" for line in lines)
