"""What a tool's answer drew on, so that a deletion or a revocation can find the turn."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from agents_app.chat.access import Reach
from agents_app.models import Turn
from core import hooks, limits, registry
from core.caller import Caller
from core.ids import ID_LENGTH
from memory import sql
from memory.models import Decision, Memory

_ID = re.compile(f"[a-z2-7]{{{ID_LENGTH}}}")
# Beside one of these, an `id` is a memory's, a decision's or a claim's.
_TELLING = {"text", "was", "scenario", "superseded"}
_FREE_FORM = {"metadata"}

_KEEP = """
UPDATE agents_app_turn
SET mentions = %(mentions)s::text[], written = %(written)s::text[], borrowed = %(borrowed)s::jsonb
WHERE id = %(turn)s
"""
# A topic is shown by the text of its medoid.
_PLACES = """
SELECT m.uid, m.space_id, c.name
FROM memory_memory m JOIN memory_collection c ON c.id = m.collection_id
WHERE m.uid = ANY(%(uids)s::text[] || ARRAY(
    SELECT d.uid::text FROM memory_topic t JOIN memory_memory d ON d.id = t.medoid_id
    WHERE t.uid = ANY(%(uids)s::text[])
))
"""


class Drawn(NamedTuple):
    memories: list[str]
    """Those that the answer names and the caller reads, in its order."""
    vanished: list[str]
    """Those that were deleted while the tool ran."""


def note(turn: Turn, caller: Caller, reach: Reach, result: registry.Result) -> Drawn:
    """Tie the turn to all that the answer names, before any of its text is kept.

    A deletion that comes later finds the turn by these ids. One that came earlier is seen here.
    `reach` is from before the call, so that a grant revoked meanwhile still counts as borrowed.
    """
    found = list(_ids(result.data))
    named = list(dict.fromkeys(uid for uid, _ in found))
    rows = sql.fetch(_PLACES, {"uids": sql.text_array(named)})
    places = {uid: (space, collection) for uid, space, collection in rows}
    named += sorted(places.keys() - set(named))
    borrowed = [place for place in places.values() if reach.covers([place])]
    if registry.get_tool(result.tool).capability == "org":
        # Claims, answers and the log are shown by where the caller sits, not by one space.
        borrowed += [(space.pk, None) for space in caller.shared]
    keep(turn, mentions=named, written=_written(result), borrowed=borrowed)
    erasable = {uid for uid, is_erasable in found if is_erasable} | places.keys()
    # An offer, or a mere tag, can name a memory that the caller may not read.
    own = Reach(frozenset([(caller.space.pk, caller.collection)]))
    read = {uid for uid, place in places.items() if own.covers([place]) or place in borrowed}
    return Drawn([uid for uid in named if uid in read][: limits.HITS], _vanished(erasable))


def keep(
    turn: Turn,
    *,
    mentions: Sequence[str] = (),
    written: Sequence[str] = (),
    borrowed: Sequence[Any] = (),
) -> None:
    """Also for a turn that has just been stopped, whose call took effect all the same."""
    turn.mentions = sorted({*turn.mentions, *mentions})
    turn.written = sorted({*turn.written, *written})
    turn.borrowed = sorted({tuple(place) for place in [*turn.borrowed, *borrowed]}, key=str)
    ids = {"mentions": sql.text_array(turn.mentions), "written": sql.text_array(turn.written)}
    sql.fetch(_KEEP, ids | {"turn": turn.pk, "borrowed": json.dumps(turn.borrowed)})


def _ids(value: Any, is_erasable: bool = False) -> Iterator[tuple[str, bool]]:
    """Each id in a tool's data, and whether it is surely that of a text that can be erased."""
    if isinstance(value, str) and _ID.fullmatch(value):
        yield value, is_erasable
    elif isinstance(value, list):
        for item in value:
            yield from _ids(item, is_erasable)
    elif isinstance(value, dict):
        for name, item in value.items():
            if name not in _FREE_FORM:
                is_own_id = name == "id" and not _TELLING.isdisjoint(value)
                yield from _ids(item, is_own_id or name in ("ids", "memory_id"))


def _written(result: registry.Result) -> list[str]:
    if registry.get_tool(result.tool).effect is not registry.Effect.ADDS:
        return []
    outcomes = result.data.get("results", [result.data])
    return [uid for each in outcomes for uid, _ in _ids([each.get("id"), each.get("ids")])]


def _vanished(uids: set[str]) -> list[str]:
    """The locks wait for a deletion that is not yet committed."""
    models: list[Any] = [Memory, Decision, *(give() for give in hooks.quoted_models)]
    for model in models:
        held = f"SELECT uid FROM {model._meta.db_table} WHERE uid = ANY(%(uids)s) FOR KEY SHARE"
        if uids:
            uids -= {uid for (uid,) in sql.fetch(f"{held} SKIP LOCKED", {"uids": list(uids)})}
        if not uids:
            break
        # One at a time, so as to hold nothing that the deletion waits for.
        busy = model._default_manager.filter(uid__in=uids).values_list("uid", flat=True)
        uids -= {uid for uid in busy if sql.fetch(held, {"uids": [uid]})}
    return sorted(uids)
