"""The memories that one read may return, as SQL on a memory row named `m`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self

from django.utils import timezone

from core.caller import Caller, SpaceRef
from memory.access import owners_of, readable_collection, readable_spaces, spellings
from memory.arguments import Filters
from memory.index.layout import INDEXED_SOURCE_CHARS
from memory.reading.topics import topic_condition
from memory.reading.where import metadata_conditions
from memory.sql import array

_FILTERS = {
    "types": "m.type = ANY(%(types)s)",
    "kinds": "m.kind = ANY(%(kinds)s)",
    "tags": "m.tags @> %(tags)s::text[]",
    "source": f"""m.source = ANY(%(source)s)
        AND left(m.source, {INDEXED_SOURCE_CHARS}) = ANY(%(source_starts)s)""",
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

_AS_KNOWN = """CASE WHEN m.revised_at <= %(now)s THEN m.{name} ELSE (
    SELECT {name} FROM (
        SELECT r.id, r.{name} FROM memory_revision r
        WHERE r.memory_id = m.id AND r.known_until > %(now)s
        UNION ALL SELECT NULL, m.{name}
    ) AS states ORDER BY id LIMIT 1
) END"""


@dataclass(frozen=True, slots=True)
class Scope:
    spaces: list[SpaceRef]
    collection: str | None
    conditions: tuple[str, ...]
    params: dict[str, Any]
    as_of: datetime
    now: datetime
    """The moment whose knowledge the read goes by."""
    is_dated: bool
    """Whether the caller gave `as_of`."""
    looks_back: bool
    """Whether the caller gave `known_at`."""
    owners: Mapping[int, str]
    """By primary key, whose each space is that is not the caller's own."""
    structural: bool = False
    """Whether it takes in the episodes, profiles, groups and summaries of consolidation."""

    def place(self, row: str) -> str:
        """Keeps any row that has a space and a collection to those of this read."""
        return (_IN_SPACES if self.collection is None else _IN_COLLECTION).format(row=row)

    @property
    def sql(self) -> str:
        recorded = ["m.recorded_at <= %(now)s"] * self.looks_back
        # Only those have no passages.
        indexed = ["m.passages > 0"] * (not self.structural)
        return " AND ".join([self.place("m"), *recorded, *indexed, *self.conditions])

    def column(self, name: str) -> str:
        """A memory's status, start or end, as it was known."""
        return _AS_KNOWN.format(name=name) if self.looks_back else f"m.{name}"

    @property
    def _is_corrected(self) -> str:
        if self.looks_back:
            return "coalesce(m.corrected_at <= %(now)s, false)"
        return "m.corrected_at IS NOT NULL"

    @property
    def status(self) -> str:
        """A memory that is to be superseded at a later date is current until then."""
        end = self.column("valid_until")
        return f"""CASE
            WHEN m.hidden IS NOT NULL THEN m.hidden
            WHEN {self._is_corrected} OR {end} = {self.column("valid_from")} THEN 'superseded'
            WHEN coalesce({end} > %(now)s, true) THEN 'current'
            WHEN {self.column("status")} = 'superseded' THEN 'superseded'
            ELSE 'expired'
        END"""

    def holds(self, since: str = "%(as_of)s") -> str:
        """True at some moment from `since` to the time the read is about."""
        start = self.column("valid_from")
        return f"""m.hidden IS NULL AND NOT {self._is_corrected} AND {start} <= %(as_of)s
            AND coalesce({self.column("valid_until")} > greatest({since}, {start}), true)"""

    def with_structures(self, wanted: bool = True) -> Self:
        return replace(self, structural=wanted)

    def unfiltered(self) -> Self:
        return replace(self, conditions=())

    def where(self, condition: str, **params: Any) -> Self:
        conditions = (*self.conditions, f"({condition})")
        return replace(self, conditions=conditions, params=self.params | params)

    def holding(self) -> Self:
        """Only what is true at the time the read is about."""
        return self.where(self.holds())

    def holding_or_held(self, start: datetime, end: datetime) -> Self:
        """What is true, and also what was true at some time in a period."""
        held = f"{self.holds('%(held_from)s')} AND {self.column('valid_from')} < %(held_until)s"
        return self.where(f"({self.holds()}) OR ({held})", held_from=start, held_until=end)


def scope_of(caller: Caller, filters: Filters | None = None) -> Scope:
    """Memories of every status that the caller may see and that pass the filters."""
    filters = filters or Filters()
    spaces = readable_spaces(caller, filters.spaces)
    collection = readable_collection(caller, filters.collection)
    now = timezone.now()
    given = {name: value for name in _FILTERS if (value := getattr(filters, name))}
    conditions, params = metadata_conditions(filters.where or {})
    if filters.source:
        given["source"] = spellings(filters.source)
        params["source_starts"] = [name[:INDEXED_SOURCE_CHARS] for name in given["source"]]
    if filters.topics:
        in_topics, leaves = topic_condition(caller, filters.topics)
        conditions, params = [*conditions, in_topics], params | leaves
    params |= given | {
        "spaces": array(space.pk for space in spaces),
        "own_space": caller.space.pk,
        "collection": collection,
        "as_of": filters.as_of or now,
        "now": filters.known_at or now,
    }
    return Scope(
        spaces=spaces,
        collection=collection,
        conditions=(*(_FILTERS[name] for name in given), *conditions),
        params=params,
        as_of=params["as_of"],
        now=params["now"],
        is_dated=filters.as_of is not None,
        looks_back=filters.known_at is not None,
        owners=owners_of(caller),
    )
