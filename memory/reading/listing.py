"""Pages of memories, newest first."""

import base64
from datetime import datetime

from core.errors import InvalidArgument
from memory import sql
from memory.models import Memory
from memory.reading.rows import iso, select_memories
from memory.reading.scope import Scope
from memory.shapes import Listing


def list_memories(
    scope: Scope, *, status: str, pinned: bool | None, limit: int, cursor: str | None
) -> Listing:
    scope = scope.with_structures("kinds" in scope.params)
    if status == "current":
        scope = scope.holding()
    elif status != "all":
        scope = scope.where(f"{scope.status} = %(status)s", status=status)
    if pinned is not None:
        scope = scope.where("m.pinned = %(pinned)s", pinned=pinned)
    if cursor:
        at, pk = _read_cursor(cursor)
        scope = scope.where("(m.at, m.id) < (%(last_at)s, %(last_pk)s)", last_at=at, last_pk=pk)
    if len(scope.spaces) == 1:
        # Only an equality lets the index on space and time give the order.
        scope = scope.where("m.space_id = %(only)s", only=scope.spaces[0].pk)
    scope = scope.where("true", limit=limit + 1)
    with sql.snapshot(), sql.free_plans():
        rows = list(select_memories(scope, "ORDER BY m.at DESC, m.id DESC LIMIT %(limit)s").items())
    next_cursor = None
    if len(rows) > limit:
        pk, last = rows[limit - 1]
        # The order is by the present `at`, which an edit since `known_at` may have changed.
        stored = Memory.objects.filter(pk=pk).values_list("at", flat=True).first()
        place = f"{iso(stored) if stored else last['at']} {pk}"
        next_cursor = base64.urlsafe_b64encode(place.encode()).decode()
    return Listing(items=[memory for _, memory in rows[:limit]], next_cursor=next_cursor)


def _read_cursor(cursor: str) -> tuple[datetime, int]:
    try:
        at, pk = base64.urlsafe_b64decode(cursor).decode().split()
        return datetime.fromisoformat(at), int(pk)
    except ValueError:
        raise InvalidArgument("cursor: pass the `next_cursor` of the page before.") from None
