"""Posting a message, and stopping the reply to it."""

from typing import Annotated, NamedTuple

from django.db import transaction
from pydantic import StringConstraints

from agents_app.chat import access, journal
from agents_app.chat.shapes import Emit
from agents_app.models import Turn
from core import limits
from core.arguments import Arguments, Name, parse_arguments
from core.caller import Caller
from core.errors import Conflict, TooLarge
from fernery.secrets import redact
from memory import sql

_STATE = """
SELECT coalesce(max(number), 0), bool_or(status = 'running'), bool_or(client_id = %(id)s)
FROM agents_app_turn WHERE conversation_id = %(row)s
"""
_POST = """
WITH touched AS (
    UPDATE agents_app_conversation SET updated_at = %(created_at)s WHERE id = %(conversation_id)s
)
INSERT INTO agents_app_turn (
    uid, conversation_id, number, client_id, message, created_at, leased_until,
    status, code, notice, tokens, mentions, written, borrowed
) VALUES (
    %(uid)s, %(conversation_id)s, %(number)s, %(client_id)s, %(message)s, %(created_at)s,
    statement_timestamp() + %(lease)s, 'running', '', '', 0, '{}', '{}', '[]'
) RETURNING id
"""


class _Message(Arguments):
    text: Annotated[
        str,
        StringConstraints(
            strip_whitespace=True, min_length=1, max_length=limits.CHAT_MESSAGE_CHARS
        ),
    ]
    client_id: Name


class Posted(NamedTuple):
    turn: str
    """The id to give `run_turn`, which has `journal.LEASE` to begin."""
    is_new: bool
    """False for a repeat of a `client_id`, which changes and emits nothing."""


def post_message(
    *, caller: Caller, conversation: str, text: object, client_id: object, emit: Emit
) -> Posted:
    """Keep a message, less its secrets, as a running turn. Checks `text` and `client_id` itself.

    Raises `Conflict` while another turn runs, and `Forbidden` if the agent is paused.
    """
    given = parse_arguments(_Message, {"text": text, "client_id": client_id})
    message = redact(given.text)[0]
    with transaction.atomic():
        row = access.find(caller, conversation, lock=True)
        access.speaker_in(caller, row)
        last, is_running, is_known = sql.fetch(_STATE, {"row": row.pk, "id": given.client_id})[0]
        if is_running and journal.reap(row):
            is_running = False
        if is_known:
            earlier = row.turns.get(client_id=given.client_id)
            if earlier.message not in ("", message):
                raise Conflict("This client_id was used for another message. Send a new one.")
            return Posted(earlier.uid, is_new=False)
        _check_room(last, is_running)
        turn = Turn(conversation=row, number=last + 1, client_id=given.client_id, message=message)
        ((turn.pk,),) = sql.fetch(_POST, vars(turn) | {"lease": journal.LEASE})
        event = journal.turn_event(row, turn)
    emit(event)
    return Posted(turn.uid, is_new=True)


def request_stop(*, caller: Caller, conversation: str, emit: Emit) -> bool:
    """End the running turn now, keeping what it has written. False if there was none.

    Whichever process runs it writes no more, and hangs up on the model within a second.
    """
    with transaction.atomic():
        row = access.find(caller, conversation, lock=True)
        if not (turn := row.turns.filter(status=Turn.Status.RUNNING).first()):
            return False
        journal.stop(row, turn)
        event = journal.turn_event(row, turn)
    emit(event)
    return True


def _check_room(last: int, is_running: bool) -> None:
    if is_running:
        raise Conflict("The last message is still being answered. Wait for it, or stop it.")
    if last >= limits.CHAT_TURNS:
        raise TooLarge(f"A conversation holds {limits.CHAT_TURNS} messages. Start a new one.")
