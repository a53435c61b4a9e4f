"""Writes a running turn to Postgres, and emits each change once it is committed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic
from typing import Any, Self

from django.db import transaction
from psycopg.rows import dict_row

from agents_app.chat import access, journal
from agents_app.chat.presenting import parts_data
from agents_app.chat.shapes import Emit, Event
from agents_app.models import Part, Turn
from core.caller import Caller
from core.errors import FerneryError
from core.llm import release_connection
from memory import sql

HEARTBEAT_SECONDS = 0.5

# These run many times for each turn, and the ORM would take far longer than they do.
_CLAIM = """
UPDATE agents_app_turn
SET started_at = statement_timestamp(), leased_until = statement_timestamp() + %(lease)s
WHERE uid = %(uid)s AND status = 'running' AND started_at IS NULL
RETURNING id, uid, conversation_id, number, client_id, message, created_at
"""
_LOCK = "SELECT seq FROM agents_app_conversation WHERE id = %(conversation)s FOR UPDATE"
_RENEW = """
UPDATE agents_app_turn SET leased_until = statement_timestamp() + %(lease)s, tokens = %(tokens)s
WHERE id = %(turn)s AND status = 'running'
"""
# Whoever ends a turn also moves `seq` on, so an unchanged `seq` proves that it still runs.
_NUMBERED = f"""
WITH numbered AS (
    UPDATE agents_app_conversation SET seq = seq + 1
    WHERE id = %(conversation)s AND seq = %(seq)s RETURNING id
), renewed AS ({_RENEW} AND EXISTS (SELECT FROM numbered) RETURNING id)
"""
_APPEND = f"""{_NUMBERED}
UPDATE agents_app_part SET text = text || %(text)s
WHERE turn_id = (SELECT id FROM renewed) AND index = %(index)s
"""
_SAVE = f"""{_NUMBERED}
INSERT INTO agents_app_part (turn_id, index, state, tool, arguments, text, code, memories, ms)
SELECT id, %(index)s, %(state)s, %(tool)s, %(arguments)s, %(text)s, %(code)s,
       %(memories)s::text[], %(ms)s::float8
FROM renewed
ON CONFLICT (turn_id, index) DO UPDATE SET (state, text, code, memories, ms) =
    (excluded.state, excluded.text, excluded.code, excluded.memories, excluded.ms)
"""
# A turn's end waits for the disk, and its progress does not: if Postgres crashes, the turn is
# interrupted anyway, and loses only its last moments.
_UNHURRIED = "RETURNING set_config('synchronous_commit', 'off', true)"


class Ended(Exception):
    """The turn is over: stopped, erased, interrupted or deleted."""


class Recorder:
    """Each method raises `Ended` once the turn is over, and leaves no connection held."""

    def __init__(
        self,
        turn: Turn,
        build_caller: Callable[[], Caller],
        emit: Emit,
        should_stop: Callable[[], bool],
    ) -> None:
        self.turn, self.conversation = turn, turn.conversation
        self._build_caller, self._emit, self._should_stop = build_caller, emit, should_stop
        self._admitted: Caller | None = None
        self._parts = 0
        self._open: Part | None = None
        self._renewed_at = monotonic()

    @classmethod
    def claim(cls, uid: str, *given: Any) -> Self | None:
        """None unless the turn is waiting to be run."""
        for row in sql.fetch(_CLAIM, {"uid": uid, "lease": journal.LEASE}, rows=dict_row):
            turn = Turn(**row)
            if conversation := access.conversation_of(turn):
                turn.conversation = conversation
                return cls(turn, *given)
        return None

    @property
    def tokens(self) -> int:
        return self.turn.tokens

    def caller(self) -> Caller:
        """The agent as its key, its owner's sign-in and its own settings now allow."""
        self.renew()
        given = self._build_caller()
        # Who may read a conversation depends on nothing else that can change.
        if given != self._admitted:
            access.find(given, self.conversation.uid)
            self._admitted = given
        access.refresh(self.conversation.agent)
        return access.speaker_in(given, self.conversation)

    def renew(self, extra: timedelta = timedelta()) -> None:
        self._heed_shutdown()
        self._execute(_RENEW, lease=journal.LEASE + extra)

    def write(self, text: str) -> None:
        """Add to the reply's text. With none, only see that the turn is still wanted."""
        self._heed_shutdown()
        if not text:
            if monotonic() - self._renewed_at >= HEARTBEAT_SECONDS:
                self.renew()
        elif self._open is None:
            self._open = self.begin(text=text)
        else:
            self._append(self._open, text)

    def end_text(self, whole: str, *, tokens: int = 0) -> None:
        """Close the text that `write` was given, as `whole`."""
        self.turn.tokens += tokens
        if self._open:
            self.change(self._open, text=whole, state=Part.State.DONE)
        elif whole:
            self.begin(text=whole, state=Part.State.DONE)
        self._open = None

    def begin(self, **fields: Any) -> Part:
        part = Part(turn=self.turn, index=self._parts)
        self._parts += 1
        self.change(part, **fields)
        return part

    def change(self, part: Part, **fields: Any) -> None:
        for name, value in fields.items():
            setattr(part, name, value)
        row = self.conversation
        (data,) = parts_data(row, [part])
        saved = {name: getattr(part, name) for name in ("tool", "arguments", "text", "code", "ms")}
        self._advance(
            _SAVE, part, state=str(part.state), memories=sql.text_array(part.memories), **saved
        )
        self._emit(
            {
                "type": "part",
                "conversation": row.uid,
                "seq": row.seq,
                "turn": self.turn.uid,
                "part": data,
            }
        )

    def finish(self, failure: FerneryError | None) -> None:
        with self._locked() as events:
            journal.finish(self.conversation, self.turn, failure)
            events.append(journal.turn_event(self.conversation, self.turn))

    def _append(self, part: Part, text: str) -> None:
        row = self.conversation
        self._advance(_APPEND, part, text=text)
        offset, part.text = len(part.text), part.text + text
        self._emit(
            {
                "type": "delta",
                "conversation": row.uid,
                "seq": row.seq,
                "turn": self.turn.uid,
                "index": part.index,
                "offset": offset,
                "text": text,
            }
        )

    def _advance(self, statement: str, part: Part, **values: Any) -> None:
        row = self.conversation
        self._execute(statement, conversation=row.pk, seq=row.seq, index=part.index, **values)
        row.seq += 1

    def _execute(self, statement: str, **values: Any) -> None:
        is_running = self._renewing(f"{statement} {_UNHURRIED}", **values)
        release_connection()
        if not is_running:
            raise Ended

    def _renewing(self, statement: str, **values: Any) -> bool:
        given = {"turn": self.turn.pk, "lease": journal.LEASE, "tokens": self.turn.tokens}
        self._renewed_at = monotonic()
        return bool(sql.fetch(statement, given | values))

    @contextmanager
    def _locked(self) -> Iterator[list[Event]]:
        events: list[Event] = []
        with transaction.atomic():
            rows = sql.fetch(_LOCK, {"conversation": self.conversation.pk})
            if not (rows and self._renewing(f"{_RENEW} RETURNING true")):
                raise Ended
            (self.conversation.seq,) = rows[0]
            yield events
        release_connection()
        for event in events:
            self._emit(event)

    def _heed_shutdown(self) -> None:
        if self._should_stop():
            with self._locked() as events:
                journal.interrupt(self.conversation, self.turn)
                events.append(journal.turn_event(self.conversation, self.turn))
            raise Ended
