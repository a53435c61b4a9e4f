"""The memories that one read may return, as SQL on a memory row named `m`."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self

from django.utils import timezone

from core.caller import Caller, SpaceRef
from memory.access import readable_collection, readable_spaces
from memory.arguments import Filters
from memory.reading.where import metadata_conditions
from memory.sql import array

_FILTERS = {
    "types": "m.type = ANY(%(types)s)",
    "kinds": "m.kind = ANY(%(kinds)s)",
    "tags": "m.tags @> %(tags)s::text[]",
    "source": "m.source = %(source)s",
    "author": "m.author = %(author)s",
    "thread": "m.thread = %(thread)s",
    "since": "m.at >= %(since)s",
    "until": "m.at <= %(until)s",
}
_IN_SPACES = "{row}.space_id = ANY(%(spaces)s::int8[])"
_IN_COLLECTION = """{row}.collection_id = ANY(ARRAY(
    SELECT id FROM memory_collection
    WHERE space_id = ANY(%(spaces)s::int8[]) AND name = %(collection)s
))"""

HOLDS = """m.hidden IS NULL AND m.corrected_at IS NULL
AND m.valid_from <= %(as_of)s AND coalesce(m.valid_until > %(as_of)s, true)"""


@dataclass(frozen=True, slots=True)
class Scope:
    spaces: list[SpaceRef]
    collection: str | None
    conditions: tuple[str, ...]
    params: dict[str, Any]
    as_of: datetime

    def place(self, row: str) -> str:
        """Keeps any row that has a space and a collection to those of this read."""
        return (_IN_SPACES if self.collection is None else _IN_COLLECTION).format(row=row)

    @property
    def sql(self) -> str:
        return " AND ".join([self.place("m"), *self.conditions])

    def where(self, condition: str, **params: Any) -> Self:
        conditions = (*self.conditions, f"({condition})")
        return replace(self, conditions=conditions, params=self.params | params)

    def holding(self) -> Self:
        """Only what is true at the time the read is about."""
        return self.where(HOLDS)


def scope_of(caller: Caller, filters: Filters | None = None) -> Scope:
    """Memories of every status that the caller may see and that pass the filters."""
    filters = filters or Filters()
    spaces = readable_spaces(caller, filters.spaces)
    collection = readable_collection(caller, filters.collection)
    now = timezone.now()
    given = {name: value for name in _FILTERS if (value := getattr(filters, name))}
    conditions, params = metadata_conditions(filters.where or {})
    params |= given | {
        "spaces": array(space.pk for space in spaces),
        "collection": collection,
        "as_of": now,
    }
    return Scope(spaces, collection, (*(_FILTERS[n] for n in given), *conditions), params, now)
