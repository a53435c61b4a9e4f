"""The hashes by which a source and its pieces are known again."""

from typing import Any
from uuid import UUID

from memory.ingest.arguments import shaping
from memory.readers.spool import digest_of

READERS = 1
"""Raise this when readers give other records, so that an unchanged file is read once more."""


def hashed(value: Any) -> UUID:
    return UUID(digest_of(value))


def source_key(name: str) -> UUID:
    return hashed(name)


def input_digest(sha256: str, options: dict[str, Any]) -> str:
    return digest_of(READERS, sha256, shaping(options))
