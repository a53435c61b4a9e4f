"""Rewriting mem0's export, the JSON of its `get_all`, as a bundle."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from itertools import chain
from pathlib import Path
from typing import Any

from django.utils import timezone

from core.errors import FerneryError, InvalidArgument
from fernery.secrets import redact_value
from memory import mem0_scopes
from memory.bundles.items import FORMAT, VERSION
from memory.readers.base import Document, Unreadable
from memory.readers.fields import as_label, as_list, as_time
from memory.readers.jsonstream import json_items

_HEAD_BYTES = 64 * 1024
_SIGNS = {'"memory"'.encode(encoding) for encoding in ("utf-8", "utf-16-le", "utf-16-be")}


def as_bundle(path: Path, tick: Callable[[], None], into: str | None) -> Path | None:
    """None if the file is not mem0's. `into` is the one collection that all must go to, if any."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if FORMAT.encode() in head[:200] or not any(sign in head for sign in _SIGNS):
        return None
    rows, first = _rows(path), None
    with suppress(InvalidArgument):
        first = next(rows, None)
    if not (isinstance(first, dict) and "memory" in first):
        return None
    bundle, seen, now = path.with_name("from-mem0"), set[str](), timezone.now()
    with bundle.open("w", encoding="utf-8") as out:
        out.write(f'{{"format": "{FORMAT}", "version": {VERSION}, "memories": [')
        for number, row in enumerate(chain([first], rows), 1):
            tick()
            try:
                item = _item(row, now)
                _check_scope(item["collection"], into)
            except FerneryError as error:
                raise type(error)(f"memory {number}: {error}") from None
            # Pages that were fetched while memories were being added overlap.
            if item["external_id"] is None or item["external_id"] not in seen:
                seen.add(item["external_id"])
                out.write("," * (number > 1) + json.dumps(item | {"ref": number}))
        out.write("]}")
    return bundle


def _check_scope(own: str, into: str | None) -> None:
    if into and mem0_scopes.scope_in(into) and own not in (into, mem0_scopes.PREFIX):
        raise InvalidArgument(
            f"it belongs to {own!r}, and would be read as part of {into!r}. "
            "Import with no collection, and with a key that is not confined."
        )


def _rows(path: Path) -> Iterator[Any]:
    """A list of pages is taken as the list of their rows."""
    try:
        for item in json_items(Document(path, "export.json")):
            is_page = isinstance(item, dict) and isinstance(item.get("results"), list)
            yield from item["results"] if is_page else [item]
    except Unreadable as error:
        raise InvalidArgument(str(error)) from None


def _item(row: Any, now: datetime) -> dict[str, Any]:
    if not (isinstance(row, dict) and isinstance(row.get("memory"), str) and row["memory"].strip()):
        raise InvalidArgument("it has no text under `memory`.")
    made = min(as_time(row.get("created_at")) or now, now)
    end = _end(row.get("expiration_date"))
    until = end and end.isoformat()
    start = end - timedelta(seconds=1) if end and end <= made else made
    scope = {name: row.get(name) or None for name in mem0_scopes.ENTITIES}
    scope["run_id"] = scope["run_id"] or row.get("session_id") or None
    return {
        "text": redact_value(row["memory"])[0],
        "collection": mem0_scopes.collection_of(scope),
        "source": mem0_scopes.SOURCE,
        "external_id": as_label(row.get("id")),
        "metadata": redact_value(row.get("metadata") or {})[0],
        "tags": as_list(row.get("categories")) or [],
        **dict.fromkeys(("at", "recorded_at"), made.isoformat()),
        "valid_from": start.isoformat(),
        "revised_at": min(max(as_time(row.get("updated_at")) or made, made), now).isoformat(),
        "valid_until": until,
        "stated_until": until,
    }


def _end(given: Any) -> datetime | None:
    """As on an add, a bare date takes in the whole of that day."""
    end = as_time(given)
    if end is None or not 2 < end.year < 9998:
        return None
    return datetime.combine(end, time.max, UTC) if str(given).strip() == str(end.date()) else end
