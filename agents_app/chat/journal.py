"""Numbering a conversation's changes, and ending its turns. The caller holds its row's lock."""

from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Now

from agents_app.chat.presenting import turns_data
from agents_app.chat.shapes import StaleEvent, TurnEvent
from agents_app.models import Conversation, Part, Turn
from core.hooks import Hook

LEASE = timedelta(seconds=30)
INTERRUPTED = "The server stopped before this reply was finished. Send the message again."

went_stale: Hook[Callable[[StaleEvent], None]] = Hook()
"""Called after the commit that erased text in a conversation, found its turn interrupted or
deleted it. That can be in any process, a worker included."""


def next_seq(conversation: Conversation) -> int:
    conversation.seq += 1
    conversation.save(update_fields=["seq"])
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
    turn.save(update_fields=["status", "code", "notice", "leased_until"])
    running = turn.parts.filter(state=Part.State.RUNNING)
    running.filter(tool="").update(state=Part.State.DONE)
    running.update(
        state=Part.State.FAILED,
        code="interrupted",
        text="The reply ended during this call, which may still have taken effect.",
    )


def reap(conversation: Conversation) -> None:
    """End the turn of a process that has died."""
    lapsed = conversation.turns.filter(status=Turn.Status.RUNNING, leased_until__lt=Now())
    if turn := lapsed.first():
        end(turn, Turn.Status.INTERRUPTED, "interrupted", INTERRUPTED)
        mark_stale(conversation)
