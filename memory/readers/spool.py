"""Records made fit to store, in a file of JSON lines: what a reader hands to the worker."""

import hashlib
import shutil
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, TypedDict

import orjson

from core import limits
from core.arguments import storable
from core.errors import InvalidArgument
from core.uploads import file_name
from fernery.secrets import redact_value
from memory.readers.base import Attached, OverLimit, Reading, Record
from memory.readers.splitting import split_text

RECORDS = "records"
ATTACHED = "attached"

_LABELS = {"kind": limits.NAME_CHARS, "author": limits.NAME_CHARS, "title": limits.LONG_NAME_CHARS}
_TYPES = ("semantic", "episodic", "procedural")


class PackedFile(TypedDict):
    """Where an attachment lies in the file `ATTACHED`."""

    name: str
    sha256: str
    offset: int
    size: int


class Row(TypedDict):
    fields: dict[str, Any]
    """Those of a memory, with `at` as text. `external_id` is unique in the spool."""
    by_text: bool
    """Whether that id was made from the text, which is then the same wherever the id is."""
    attachments: list[PackedFile]
    part: str | None
    scope: str | None


def digest_of(*values: Any) -> str:
    return hashlib.blake2b(
        orjson.dumps(values, option=orjson.OPT_SORT_KEYS), digest_size=16
    ).hexdigest()


def read_rows(path: Path, start: int = 0) -> Iterator[tuple[Row, int]]:
    """Each row, and the offset of the next."""
    with path.open("rb") as lines:
        lines.seek(start)
        for line in lines:
            start += len(line)
            yield orjson.loads(line), start


class Spool:
    def __init__(self, rows: IO[bytes], attached: IO[bytes], reading: Reading) -> None:
        self.count = 0
        self.has_messages = False
        self.redacted: set[str] = set()
        self._rows, self._attached, self._reading = rows, attached, reading
        self._packed: dict[Path, tuple[str, int, int]] = {}
        self._offsets: dict[str, int] = {}
        self._seen: set[int] = set()
        self._uses: dict[int, int] = {}

    def add(self, record: Record) -> None:
        if len(record.text) <= limits.TEXT_CHARS:
            self._add(record)
            return
        for place, piece in enumerate(split_text(record.text, record)):
            self._add(replace(piece, attachments=[]) if place else piece)

    def _add(self, record: Record) -> None:
        fields = self._fields(record)
        if not fields["text"]:
            return
        files = [self._pack(each) for each in record.attachments[: limits.ATTACHMENTS]]
        if len(record.attachments) > len(files):
            self._reading.warn(f"A memory keeps only its first {limits.ATTACHMENTS} attachments.")
        part, scope, own_id = storable([record.part, record.scope, record.external_id])
        whole = int(digest_of(fields, files, scope, own_id), 16)
        if whole in self._seen:
            return
        self._seen.add(whole)
        if self.count >= limits.SOURCE_MEMORIES:
            raise OverLimit(
                f"it holds more than {limits.SOURCE_MEMORIES:,} memories. Send it in parts."
            )
        name = _fitted(f"{part}#{own_id}" if part and own_id else own_id)
        name = name or digest_of(part, scope, fields["title"], fields["text"])[:16]
        uses = self._uses[hash(name)] = self._uses.get(hash(name), 0) + 1
        fields["external_id"] = name if uses == 1 else f"{name}~{digest_of(name, uses)[:8]}"
        row = Row(fields=fields, by_text=not own_id, attachments=files, part=part, scope=scope)
        self._rows.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
        self.count += 1
        self.has_messages |= record.kind == "message"

    def _fields(self, record: Record) -> dict[str, Any]:
        said = {name: getattr(record, name) for name in ("text", "url", "tags", *_LABELS)}
        said = storable(said) | {"metadata": self._metadata(record)}
        if self._reading.options.get("redact", True):
            said, kinds = redact_value(said)
            self.redacted.update(kinds)
        tags = [tag.strip()[: limits.NAME_CHARS] for tag in said["tags"] if tag.strip()]
        return {
            **{name: (said[name] or "").strip()[:most] or None for name, most in _LABELS.items()},
            "text": said["text"].strip(),
            "url": said["url"] if len(said["url"] or "") <= limits.LONG_NAME_CHARS else None,
            "tags": list(dict.fromkeys(tags))[: limits.TAGS],
            "metadata": said["metadata"],
            "type": record.type if record.type in _TYPES else _TYPES[0],
            "evidence": record.evidence,
            "thread": _fitted(storable(record.thread)),
            "page": record.page if 0 <= (record.page or 0) < 2**31 else None,
            "at": _moment(record.at),
        }

    def _metadata(self, record: Record) -> dict[str, Any]:
        place = {"file": storable(record.part)} if record.part else {}
        try:
            encoded = orjson.dumps(storable(record.metadata), default=str)
            if len(encoded) <= limits.METADATA_BYTES:
                return dict(orjson.loads(encoded)) | place
        except (InvalidArgument, orjson.JSONEncodeError):
            pass
        self._reading.warn("Metadata that was too large or too deep was left out.")
        return place

    def _pack(self, file: Attached) -> PackedFile:
        if file.path not in self._packed:
            with file.path.open("rb") as source:
                sha256, size = hashlib.file_digest(source, "sha256").hexdigest(), source.tell()
                if sha256 not in self._offsets:
                    self._offsets[sha256] = self._attached.tell()
                    source.seek(0)
                    shutil.copyfileobj(source, self._attached)
            self._packed[file.path] = sha256, self._offsets[sha256], size
        sha256, offset, size = self._packed[file.path]
        name = file_name(storable(file.name))
        return PackedFile(name=name, sha256=sha256, offset=offset, size=size)


def _fitted(name: str | None) -> str | None:
    """Cut to the length of a name, and still distinct from every other."""
    name = (name or "").strip()
    if len(name) <= limits.NAME_CHARS:
        return name or None
    return f"{name[: limits.NAME_CHARS - 17]}~{digest_of(name)[:16]}"


def _moment(at: datetime | None) -> str | None:
    if at is None or not 2 < at.year < 9998:
        return None
    return (at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)).isoformat()
