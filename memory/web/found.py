"""What the web gives to the pipeline."""

from dataclasses import dataclass, field
from datetime import datetime

from memory.readers.base import Document


@dataclass(frozen=True, slots=True)
class Found:
    """A file, and what is known of it from elsewhere."""

    document: Document
    title: str | None = None
    author: str | None = None
    at: datetime | None = None
    scope: str | None = None


@dataclass(slots=True)
class Obtained:
    documents: list[Found] = field(default_factory=list)
    etag: str = ""
    last_modified: str = ""
    not_modified: bool = False
    warnings: list[str] = field(default_factory=list)
