"""The names that wiki links use, and those that memories go by."""

import re
from typing import Any

from memory.models import Memory
from memory.text.terms import hash_term
from memory.text.words import fold

_LINK = re.compile(r"\[\[([^\[\]\n|]{1,300})(?:\|[^\[\]\n]{0,300})?\]\]")
_MOST = 500


def note_keys(memory: Memory) -> set[tuple[int, bool]]:
    """A key for each of its names and links, with whether it is a link's."""
    note, metadata = _texts(memory.metadata.get("note")), memory.metadata
    file = _path(next(iter(_texts(metadata.get("file"))), memory.source or ""))
    names = [_path(name)[-1:] for name in note + _texts(metadata.get("aliases"))]
    if memory.title and not memory.position:
        names.append(_path(memory.title)[-1:])
    if note:
        names.append(file[-2:])
    # Many folders have an "index", so among files that have folders a link's folder counts.
    parts = 2 if note and len(file) > 1 else 1
    targets = _texts(metadata.get("links")) + _LINK.findall(memory.text)
    links = [_path(target.partition("#")[0])[-parts:] for target in targets]
    return {
        (hash_term(f"note {memory.collection_id}", "/".join(path)), is_link)
        for is_link, paths in ((False, names), (True, links))
        for path in paths[:_MOST]
        if path
    }


def _texts(value: Any) -> list[str]:
    """A caller may have put anything in the metadata."""
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]


def _path(name: str) -> list[str]:
    parts = fold(name).strip().removesuffix(".md").split("/")
    return [" ".join(part.split()) for part in parts if part.strip(". ")]
