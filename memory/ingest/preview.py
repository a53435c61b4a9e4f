"""What a file would add, by conversation."""

from pathlib import Path
from typing import Any

from memory.readers.spool import read_rows

MOST_GROUPS = 20_000
LOOSE = "(no conversation)"
"""Stands for the thread of records that have none."""
_SAMPLE_CHARS = 160
_AUTHORS = 5


def preview(records: Path) -> dict[str, Any]:
    groups: dict[str, dict[str, Any]] = {}
    total, truncated = 0, False
    for row, _ in read_rows(records):
        total += 1
        fields = row["fields"]
        thread = fields["thread"] or LOOSE
        if thread not in groups and len(groups) >= MOST_GROUPS:
            truncated = True
            continue
        group = groups.get(thread) or groups.setdefault(thread, _group(thread, fields))
        group["memories"] += 1
        if at := fields["at"] and fields["at"].replace("+00:00", "Z"):
            group["first_at"] = min(group["first_at"] or at, at)
            group["last_at"] = max(group["last_at"] or at, at)
        authors = group["authors"]
        if fields["author"] and fields["author"] not in authors and len(authors) < _AUTHORS:
            authors.append(fields["author"])
    return {"memories": total, "groups": list(groups.values()), "truncated": truncated}


def _group(thread: str, first: dict[str, Any]) -> dict[str, Any]:
    return {
        "thread": thread,
        "title": first["title"],
        "memories": 0,
        "first_at": None,
        "last_at": None,
        "authors": [],
        "sample": " ".join(first["text"][:_SAMPLE_CHARS].split()),
    }
