"""A memory's card: the numbers that ranking needs, which Postgres keeps packed beside its text."""

from memory.ranking.dates import NEVER
from memory.ranking.threads import NO_SLOT
from memory.sql import Packed


def _day(column: str) -> tuple[str, str]:
    return "i4", f"coalesce(({column} AT TIME ZONE 'UTC')::date - date '2000-01-01', {NEVER})"


def _flag(condition: str) -> tuple[str, str]:
    return "i2", f"({condition})::int4::int2"


CARD = Packed(
    id=("i8", "id"),
    slot=("i8", f"coalesce(slot, '{NO_SLOT}'::int8)"),
    position=("i4", "position"),
    words=("i4", "words"),
    passages=("i4", "passages"),
    new_terms=("i2", "new_terms"),
    names=("i2", "names"),
    asking=("f4", "asking::float4"),
    tells_time=_flag("tells_time"),
    message=_flag("type = 'episodic' AND slot IS NOT NULL"),
    said=_day("at"),
    about_from=_day("about_from"),
    about_until=_day("about_until"),
    held_from=_day("valid_from"),
    held_until=(
        "f8",
        "coalesce(extract(epoch FROM valid_until AT TIME ZONE 'UTC')::float8, 'inf')",
    ),
    event=_flag("type = 'episodic'"),
    pinned=_flag("pinned"),
    contested=_flag("contested"),
    inferred=_flag("evidence = 'inferred'"),
    importance=("f4", "coalesce(importance - 0.5, 0)::float4"),
    # An imported memory has only its tallies.
    feedback=("f4", "coalesce(favour, helpful - unhelpful)::float4"),
    rated=_day("coalesce(rated_at, recorded_at)"),
    uses=("f4", "uses::float4"),
    used=_day("used_at"),
)
