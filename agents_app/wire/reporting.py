"""Stores what programs that run elsewhere say they did. Every row is marked as reported."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from hashlib import sha256
from operator import attrgetter
from typing import Annotated, Any

from django.db import connection, transaction
from django.utils import timezone
from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from agents_app.models import WireEvent
from agents_app.wire import publishing, retention
from agents_app.wire.attribution import Party, Roster, address, attribute, inherit
from agents_app.wire.spans import Span, label
from core import limits
from core.arguments import Arguments, Name, Time, parse_arguments
from core.caller import Caller
from core.errors import Forbidden, InvalidArgument
from core.ids import new_id

FAILED = "error"
_LOCK = 0x77697265
_TRIM_EVERY = 5_000
"""Rows. Reports come in thousands, too fast to leave to hourly housekeeping alone."""

# A new id puts the row among the newest, where open canvases look.
_SETTLE = """
    UPDATE agents_app_wireevent
    SET id = DEFAULT, awaits_parent = false, agent_id = %s, stranger = %s, targets = %s::bigint[],
        target_stranger = %s
    WHERE id = %s
"""


def _labelled(text: str) -> str:
    if not (name := label(text)):
        raise ValueError(
            f"must be a name of at most {limits.SPAN_LABEL_WORDS} words and "
            f"{limits.SPAN_LABEL_CHARS} characters: the wire keeps no text"
        )
    return name


class Event(Arguments):
    action: Annotated[Name, AfterValidator(_labelled)] = Field(description="What was done.")
    agent: Name | None = Field(None, description="Who did it. An agent's key may leave it out.")
    target: Name | None = Field(None, description="The agent that was addressed.")
    ok: bool = True
    ms: float | None = Field(None, ge=0, le=1e12)
    at: Time | None = Field(None, description="When it began. By default, now.")
    id: Name | None = Field(None, description="An agent's events with the same id are stored once.")


class Events(Arguments):
    events: list[Event] = Field(max_length=limits.BATCH_ITEMS)


class Stored(TypedDict):
    stored: int
    repeated: int


def require_reporter(caller: Caller) -> int:
    """The account. Its own keys report in any name, so they need a capability for it."""
    if caller.agent_id is None:
        caller.require("agents")
    if caller.user_id is None:
        raise Forbidden("Only an account has a wire.")
    return caller.user_id


def report_spans(*, caller: Caller, spans: Sequence[Span]) -> Stored:
    user_id, now = require_reporter(caller), timezone.now()
    roster = Roster(user_id)
    rows = []
    for span in spans:
        row = _row(user_id, "otlp", span.action, span.failed, span.ms, min(span.at or now, now))
        row.trace_id, row.span_id, row.parent_id = span.trace_id, span.span_id, span.parent_id
        attribute(row, span, roster, roster.own(caller.agent_id))
        rows.append(row)
    return _store(user_id, rows, roster)


def report_events(*, caller: Caller, given: Any) -> Stored:
    """One event, or several under `events`: all are stored, or none."""
    user_id, now = require_reporter(caller), timezone.now()
    several = isinstance(given, dict) and "events" in given
    events = parse_arguments(Events, given).events if several else [parse_arguments(Event, given)]
    roster = Roster(user_id)
    rows = []
    for event in events:
        row = _row(
            user_id, "trace", event.action, not event.ok, event.ms, min(event.at or now, now)
        )
        who = _speaker(event, roster, roster.own(caller.agent_id))
        address(row, who, roster.find(event.target) if event.target else None)
        row.span_id = sha256(f"{who.name}\n{event.id or new_id()}".encode()).hexdigest()[:32]
        rows.append(row)
    return _store(user_id, rows, roster)


def _speaker(event: Event, roster: Roster, reporter: Party | None) -> Party:
    named = roster.find(event.agent) if event.agent else reporter
    if named is None:
        raise InvalidArgument("agent: is required, since this key is not an agent's.")
    if reporter and named != reporter:
        raise Forbidden("An agent's key reports only as itself. Leave out 'agent'.")
    return named


def _row(
    user_id: int, door: str, action: str, failed: bool, ms: float | None, at: datetime
) -> WireEvent:
    error = FAILED if failed else ""
    return WireEvent(
        user_id=user_id, reported=True, door=door, action=action, error=error, ms=ms, at=at
    )


@transaction.atomic
def _store(user_id: int, rows: list[WireEvent], roster: Roster) -> Stored:
    with connection.cursor() as cursor:
        # One report at a time, or a parent and its child sent together could miss each other.
        cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [_LOCK, user_id % 2**31])
        fresh = _unseen(user_id, rows)
        kin = _kin(user_id, fresh)
        settled = [each for each in inherit([*kin, *fresh], roster) if each.pk]
        cursor.executemany(
            _SETTLE,
            [(e.agent_id, e.stranger, e.targets, e.target_stranger, e.pk) for e in settled],
        )
    if fresh:
        if _insert(fresh) % _TRIM_EVERY < len(fresh):
            retention.trim(user_id, reported=True)
        transaction.on_commit(partial(publishing.publish, user_id, publishing.TRAFFIC), robust=True)
    return Stored(stored=len(fresh), repeated=len(rows) - len(fresh))


def _insert(rows: list[WireEvent]) -> int:
    """The last id taken. `bulk_create` would spend longer on the SQL than Postgres on the rows."""
    columns = [each.attname for each in WireEvent._meta.concrete_fields if not each.primary_key]
    with connection.wrap_database_errors, connection.cursor() as cursor:
        with cursor.copy(f"COPY agents_app_wireevent ({', '.join(columns)}) FROM STDIN") as copy:
            for values in map(attrgetter(*columns), rows):
                copy.write_row(values)
        cursor.execute("SELECT lastval()")
        return int(cursor.fetchone()[0])


def _unseen(user_id: int, rows: list[WireEvent]) -> list[WireEvent]:
    """Oldest first. Exporters retry, so spans repeat."""
    unique = {(each.trace_id, each.span_id): each for each in rows}
    known = WireEvent.objects.filter(
        user=user_id,
        reported=True,
        trace_id__in={trace_id for trace_id, _ in unique},
        span_id__in={span_id for _, span_id in unique},
    )
    for key in known.values_list("trace_id", "span_id"):
        unique.pop(key, None)
    return sorted(unique.values(), key=lambda each: each.at)


def _kin(user_id: int, fresh: list[WireEvent]) -> list[WireEvent]:
    """The latest stored spans of the same traces."""
    traces = {each.trace_id for each in fresh} - {""}
    kin = WireEvent.objects.filter(user=user_id, reported=True, trace_id__in=traces)
    return list(kin.order_by("-pk")[: limits.SPANS])[::-1]
