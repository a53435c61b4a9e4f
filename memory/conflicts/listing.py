"""Reading conflicts."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from core.caller import Caller
from core.errors import InvalidArgument
from memory.arguments import Filters
from memory.models import Conflict, Status
from memory.reading.rows import iso, memories_by_pk
from memory.reading.scope import Scope, scope_of
from memory.shapes import ConflictData, Conflicts, MemoryData
from memory.sql import array, fetch

_UNSETTLED = """
SELECT given.id, c.earlier_id + c.later_id - given.id, c.why
FROM unnest(%(pks)s::int8[]) AS given(id), LATERAL (
    SELECT * FROM memory_conflict WHERE earlier_id = given.id
    UNION ALL SELECT * FROM memory_conflict WHERE later_id = given.id
) AS c WHERE c.raised_at <= %(now)s AND coalesce(c.settled_at > %(now)s, true) ORDER BY c.id DESC
"""
_MOST_NAMED = 10


class Opponent(NamedTuple):
    memory: MemoryData
    why: str


def opponents(scope: Scope, pks: Sequence[int]) -> dict[int, list[Opponent]]:
    """For each memory, those in conflict with it. Filters do not hide them; access does."""
    pairs = fetch(_UNSETTLED, scope.params | {"pks": array(pks)}) if pks else []
    if not pairs:
        return {}
    holding = memories_by_pk(
        scope.unfiltered().holding(), {pk for pair in pairs for pk in pair[:2]}
    )
    found: dict[int, list[Opponent]] = {}
    for pk, other, why in pairs:
        if pk in holding and other in holding and len(found.get(pk, ())) < _MOST_NAMED:
            found.setdefault(pk, []).append(Opponent(holding[other].copy(), why))
    return found


def open_conflicts(space_id: int) -> QuerySet[Conflict]:
    """A conflict also closes by itself, once either fact has ended or is hidden."""
    return Conflict.objects.filter(_is_open(timezone.now()), space_id=space_id)


def open_conflicts_in(space_ids: Iterable[int]) -> QuerySet[Conflict]:
    return Conflict.objects.filter(_is_open(timezone.now()), space__in=list(space_ids))


def visible_conflicts(scope: Scope) -> QuerySet[Conflict]:
    conflicts = Conflict.objects.filter(
        space__in=[space.pk for space in scope.spaces], earlier__hidden=None, later__hidden=None
    )
    if within := scope.collection:
        conflicts = conflicts.filter(
            earlier__collection__name=within, later__collection__name=within
        )
    return conflicts


def list_conflicts(
    caller: Caller,
    filters: Filters,
    *,
    status: str,
    settled_by: Sequence[str],
    uid: str | None,
    limit: int,
    cursor: str | None,
) -> Conflicts:
    scope = scope_of(caller, filters)
    conflicts = visible_conflicts(scope).filter(raised_at__lte=scope.now)
    if status == "settled":
        conflicts = conflicts.filter(settled_at__lte=scope.now)
    elif scope.is_dated or scope.looks_back:
        conflicts = _open_then(conflicts, scope)
    else:
        conflicts = conflicts.filter(_is_open(scope.now))
    if settled_by:
        conflicts = conflicts.filter(settled_by__in=settled_by)
    if uid:
        conflicts = conflicts.filter(Q(earlier__uid=uid) | Q(later__uid=uid))
    total = conflicts.count()
    if cursor:
        if not (cursor.isascii() and cursor.isdecimal() and len(cursor) < 19):
            raise InvalidArgument("cursor: pass the `next_cursor` of the page before.")
        conflicts = conflicts.filter(pk__lt=int(cursor))
    page = list(conflicts.order_by("-pk")[: limit + 1])
    next_cursor = str(page[limit - 1].pk) if len(page) > limit else None
    return Conflicts(conflicts=present(scope, page[:limit]), total=total, next_cursor=next_cursor)


def present(scope: Scope, conflicts: list[Conflict]) -> list[ConflictData]:
    pks = {pk for each in conflicts for pk in (each.earlier_id, each.later_id)}
    memories = memories_by_pk(scope, pks)
    settled = {each.pk for each in conflicts if each.settled_at and each.settled_at <= scope.now}
    return [
        ConflictData(
            id=each.uid,
            earlier=memories[each.earlier_id],
            later=memories[each.later_id],
            why=each.why,
            raised_at=iso(each.raised_at),
            status="settled" if each.pk in settled else "open",
            kept=each.kept if each.pk in settled else None,
            settled_by=each.settled_by if each.pk in settled else None,
            settled_at=iso(each.settled_at) if each.settled_at and each.pk in settled else None,
        )
        for each in conflicts
        if each.earlier_id in memories and each.later_id in memories
    ]


def _open_then(conflicts: QuerySet[Conflict], scope: Scope) -> QuerySet[Conflict]:
    unsettled = conflicts.exclude(settled_at__lte=scope.now)
    pks = {pk for pair in unsettled.values_list("earlier_id", "later_id") for pk in pair}
    held = list(memories_by_pk(scope.holding(), pks))
    return unsettled.filter(earlier_id__in=held, later_id__in=held)


def _is_open(now: datetime) -> Q:
    is_open = Q(kept=None)
    for side in ("earlier", "later"):
        is_open &= Q(**{f"{side}__status": Status.CURRENT, f"{side}__hidden": None})
        is_open &= Q(**{f"{side}__valid_until": None}) | Q(**{f"{side}__valid_until__gt": now})
    return is_open
