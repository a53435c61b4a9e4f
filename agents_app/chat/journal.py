"""Numbering a conversation's changes, and ending its turns. The caller holds its row's lock."""

from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from agents_app.chat import access
from agents_app.chat.presenting import turns_data
from agents_app.chat.shapes import StaleEvent, TurnEvent
from agents_app.models import Conversation, Turn
from agents_app.wire.recording import record
from core.errors import FerneryError, Unavailable
from core.hooks import Hook
from memory import sql

LEASE = timedelta(seconds=30)
STOPPED = "chat_stopped"
"""The action on the wire of a reply that was stopped, erased or deleted."""
INTERRUPTED = "The server stopped before this reply was finished. Send the message again."

_NUMBER = "UPDATE agents_app_conversation SET seq = %(seq)s WHERE id = %(conversation)s"
_END = """
WITH parts AS (
    UPDATE agents_app_part
    SET state = CASE tool WHEN '' THEN 'done' ELSE 'failed' END,
        code = CASE tool WHEN '' THEN code ELSE 'interrupted' END,
        text = CASE tool WHEN '' THEN text
               ELSE 'The reply ended during this call, which may still have taken effect.' END
    WHERE turn_id = %(turn)s AND state = 'running'
)
UPDATE agents_app_turn
SET status = %(status)s, code = %(code)s, notice = %(notice)s, leased_until = NULL
WHERE id = %(turn)s
"""

went_stale: Hook[Callable[[StaleEvent], None]] = Hook()
"""Called after the commit that erased text in a conversation, found its turn interrupted or
deleted it. That can be in any process, a worker included."""


def next_seq(conversation: Conversation) -> int:
    conversation.seq += 1
    sql.fetch(_NUMBER, {"conversation": conversation.pk, "seq": conversation.seq})
    return conversation.seq


def turn_event(conversation: Conversation, turn: Turn) -> TurnEvent:
    (data,) = turns_data(conversation, [turn])
    seq = next_seq(conversation)
    return {"type": "turn", "conversation": conversation.uid, "seq": seq, "turn": data}


def mark_stale(conversation: Conversation) -> None:
    seq = next_seq(conversation)
    event: StaleEvent = {"type": "stale", "conversation": conversation.uid, "seq": seq}

    def announce() -> None:
        for tell in went_stale:
            tell(event)

    transaction.on_commit(announce, robust=True)


def end(turn: Turn, status: Turn.Status, code: str = "", notice: str = "") -> None:
    turn.status, turn.code, turn.notice, turn.leased_until = status, code, notice, None
    sql.fetch(_END, {"turn": turn.pk, "status": status.value, "code": code, "notice": notice})


def finish(conversation: Conversation, turn: Turn, failure: FerneryError | None = None) -> None:
    if failure:
        end(turn, Turn.Status.FAILED, failure.code, failure.message)
    else:
        end(turn, Turn.Status.DONE)
    report(conversation, turn, "chat", failure)


def stop(conversation: Conversation, turn: Turn) -> None:
    end(turn, Turn.Status.STOPPED)
    report(conversation, turn, STOPPED)


def interrupt(conversation: Conversation, turn: Turn) -> None:
    end(turn, Turn.Status.INTERRUPTED, "interrupted", INTERRUPTED)
    report(conversation, turn, "chat", Unavailable(INTERRUPTED), is_timed=False)


def report(
    conversation: Conversation,
    turn: Turn,
    action: str,
    error: FerneryError | None = None,
    *,
    is_timed: bool = True,
) -> None:
    """Whoever ends a turn puts it on the wire, so that it is there once, however it ended."""
    ms = (timezone.now() - turn.created_at).total_seconds() * 1000 if is_timed else None
    record(access.bare(conversation.agent), action=action, error=error, ms=ms)


def reap(conversation: Conversation) -> bool:
    """End the turn of a process that has died. False if there is none."""
    lapsed = conversation.turns.filter(status=Turn.Status.RUNNING, leased_until__lt=Now())
    if turn := lapsed.first():
        interrupt(conversation, turn)
        mark_stale(conversation)
    return turn is not None
