"""What every reader takes and gives."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any
from uuid import uuid4

from core import limits


class Unreadable(Exception):
    """Why a file cannot be read, worded to follow its name: "it is locked with a password."."""


class OverLimit(Unreadable):
    """The upload as a whole has passed a limit, so no further file of it is read."""


@dataclass(frozen=True, slots=True)
class Document:
    path: Path
    name: str
    """As its owner knows it. It may have no extension, or a wrong one."""
    url: str | None = None
    encoding: str | None = None
    """What a server or an e-mail declared."""
    depth: int = 0
    """How many archives and e-mails it lies inside."""

    @property
    def stem(self) -> str:
        path = PurePosixPath(self.name.replace("\\", "/"))
        is_extension = path.suffix[1:].isalnum() and not path.suffix[1:].isdigit()
        return path.stem if is_extension and len(path.suffix) <= len(".markdown") else path.name


@dataclass(frozen=True, slots=True)
class Attached:
    path: Path
    name: str


@dataclass(slots=True, kw_only=True)
class Record:
    """One memory to be. The first fields are a memory's own."""

    text: str
    type: str = "semantic"
    kind: str = "passage"
    title: str | None = None
    author: str | None = None
    thread: str | None = None
    page: int | None = None
    url: str | None = None
    at: datetime | None = None
    """With no zone, it is read as UTC."""
    evidence: str = "direct"
    tags: list[str] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    external_id: str | None = None
    """The file's own id for it, if it has one. Otherwise one is made from the text."""
    attachments: list[Attached] = field(default_factory=list)
    part: str | None = None
    """The path of the file that it came from, inside an archive or an e-mail."""
    scope: str | None = None
    """For files that show only a stretch of something longer, as chat exports and feeds do.

    A later version of the file that lacks this record removes it only if that version has other
    records of the same scope. With None, it is always removed.
    """


@dataclass(slots=True)
class Reading:
    """The reading of one upload, shared by all the files inside it."""

    folder: Path
    """For files made on the way. It outlives the reading, so attachments can lie in it."""
    options: Mapping[str, Any] = field(default_factory=dict)
    on_progress: Callable[[float | None], None] = lambda share: None
    warnings: list[str] = field(default_factory=list)
    failed_parts: list[str] = field(default_factory=list)
    """Files inside the upload that could not be read. What they gave before is kept."""
    expanded_bytes: int = 0
    expanded_files: int = 0

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def progress(self, document: Document, share: float) -> None:
        """Call it often: a reader that gives no record and no progress is taken to have hung."""
        self.on_progress(None if document.depth else share)

    def new_path(self) -> Path:
        return self.folder / uuid4().hex

    def expand(self, size: int, *, files: int = 1) -> None:
        """Account for what is about to be unpacked."""
        self.expanded_bytes += size
        self.expanded_files += files
        if self.expanded_bytes > limits.EXPANDED_BYTES:
            raise OverLimit(
                f"it unpacks to more than {limits.EXPANDED_BYTES // 1024**3} GB. "
                "Send it in smaller parts."
            )
        if self.expanded_files > limits.ARCHIVE_FILES:
            raise OverLimit(
                f"it holds more than {limits.ARCHIVE_FILES:,} files. Send it in smaller parts."
            )


Reader = Callable[[Document, Reading], Iterator[Record]]
