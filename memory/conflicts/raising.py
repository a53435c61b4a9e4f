"""Recording conflicts."""

from collections.abc import Iterable
from datetime import datetime

from core import llm
from core.events import announce
from core.ids import new_id
from memory.chores import request_chore
from memory.conflicts.finding import Related, in_order
from memory.models import Chore, Conflict, Memory
from memory.sql import fetch

MOST_AT_ONCE = 5

_RAISE = """
WITH raised AS (
    INSERT INTO memory_conflict (uid, space_id, earlier_id, later_id, why, raised_at)
    SELECT %(uid)s, %(space)s, %(earlier)s, %(later)s, %(why)s, %(now)s WHERE NOT EXISTS (
        SELECT FROM memory_conflict WHERE earlier_id = %(later)s AND later_id = %(earlier)s
    ) ON CONFLICT (earlier_id, later_id) DO NOTHING RETURNING uid
), marked AS (
    UPDATE memory_memory SET contested = true
    WHERE id IN (%(earlier)s, %(later)s) AND NOT contested
)
SELECT uid FROM raised
"""


def raise_conflicts(memory: Memory, related: Iterable[Related], now: datetime) -> None:
    """A pair that has been raised before, and perhaps settled, is left as it is."""
    chosen = list(related)[:MOST_AT_ONCE]
    for other, why, _ in chosen:
        earlier, later = in_order(memory, other)
        pair = {"earlier": earlier.pk, "later": later.pk, "why": why}
        if raised := fetch(_RAISE, {"uid": new_id(), "space": memory.space_id, "now": now, **pair}):
            announce(
                "conflict.raised",
                space_id=memory.space_id,
                collection=memory.collection_id,
                data={"id": raised[0][0], "earlier": earlier.uid, "later": later.uid},
            )
        memory.contested = other.contested = True
    if chosen and llm.is_configured():
        request_chore(memory.space_id, Chore.Kind.JUDGE)


def record_supersession(earlier: Memory, later: Memory, why: str, now: datetime) -> None:
    """Keep what a rule did as a settled conflict, which is what lets it be undone."""
    settled = {"kept": Conflict.Kept.LATER, "settled_by": Conflict.Judge.RULE, "settled_at": now}
    Conflict.objects.update_or_create(
        space_id=earlier.space_id,
        earlier_id=earlier.pk,
        later_id=later.pk,
        defaults={"why": why, "raised_at": now, **settled},
    )
