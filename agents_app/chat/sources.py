"""What a tool's answer drew on, so that a deletion or a revocation can find the turn."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from agents_app.chat.access import Reach
from agents_app.models import Turn
from core import limits, registry
from core.ids import ID_LENGTH
from memory import sql
from memory.models import Decision, Memory, Topic

_ID = re.compile(f"[a-z2-7]{{{ID_LENGTH}}}")
# Beside one of these, an `id` is a memory's or a decision's.
_TELLING = {"text", "was", "scenario", "superseded"}
_FREE_FORM = {"metadata"}


class Drawn(NamedTuple):
    memories: list[str]
    """Those that the answer names, in its order."""
    vanished: list[str]
    """Those that were deleted while the tool ran."""


def note(turn: Turn, reach: Reach, result: registry.Result) -> Drawn:
    """Tie the turn to all that the answer names, before any of its text is kept.

    A deletion that comes later finds the turn by these ids. One that came earlier is seen here.
    `reach` is from before the call, so that a grant revoked meanwhile still counts as borrowed.
    """
    found = list(_ids(result.data))
    named = list(dict.fromkeys(uid for uid, _ in found))
    # A topic is shown by the text of its medoid.
    named += (
        Topic.objects.filter(uid__in=named, medoid__isnull=False)
        .exclude(medoid__uid__in=named)
        .values_list("medoid__uid", flat=True)
    )
    rows = Memory.objects.filter(uid__in=named).values_list("uid", "space", "collection__name")
    places = {uid: [space, collection] for uid, space, collection in rows}
    keep(
        turn,
        mentions=named,
        written=_written(result),
        borrowed=[place for place in places.values() if reach.covers([place])],
    )
    erasable = {uid for uid, is_erasable in found if is_erasable} | places.keys()
    memories = [uid for uid in named if uid in places]
    return Drawn(memories[: limits.HITS], _vanished(erasable))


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
    turn.borrowed = sorted({tuple(place) for place in [*turn.borrowed, *borrowed]})
    Turn.objects.filter(pk=turn.pk).update(
        mentions=turn.mentions, written=turn.written, borrowed=turn.borrowed
    )


def _ids(value: Any, is_erasable: bool = False) -> Iterator[tuple[str, bool]]:
    """Each id in a tool's data, and whether it is surely that of a memory or a decision."""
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
    for model in (Memory, Decision):
        held = f"SELECT uid FROM {model._meta.db_table} WHERE uid = ANY(%(uids)s) FOR KEY SHARE"
        if uids:
            uids -= {uid for (uid,) in sql.fetch(f"{held} SKIP LOCKED", {"uids": list(uids)})}
        # One at a time, so as to hold nothing that the deletion waits for.
        busy = model._default_manager.filter(uid__in=uids).values_list("uid", flat=True)
        uids -= {uid for uid in busy if sql.fetch(held, {"uids": [uid]})}
    return sorted(uids)
