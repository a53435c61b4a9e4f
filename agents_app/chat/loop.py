"""One turn: ask the model, run the tools it calls, and ask again, within limits."""

import logging
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from django.db import Error as DatabaseError

from agents_app.chat import journal, plain, prompts, tools
from agents_app.chat.describing import described
from agents_app.chat.recorder import Ended, Recorder
from agents_app.chat.shapes import Emit
from agents_app.models import Turn
from core import limits, llm
from core.caller import Caller
from core.errors import FerneryError, trace

logger = logging.getLogger(__name__)


class LimitReached(FerneryError):
    status = 429
    code = "limit"


def run_turn(
    turn: str,
    *,
    build_caller: Callable[[], Caller],
    emit: Emit,
    should_stop: Callable[[], bool] = lambda: False,
) -> None:
    """Write the reply to a posted message. Call it on a thread, outside any transaction.

    `build_caller` is called before every step and tool call; what it raises ends the turn.
    `emit` gets each event after its commit, the last being a `turn` that has ended, unless
    `request_stop`, an erasure or a deletion ended it first. `should_stop` is for a process that
    is shutting down: it is asked several times a second, and leaves the turn `interrupted`.
    Failures are kept in the turn, not raised. Running a turn a second time does nothing.
    No database connection is held while the model works.
    """
    if not (recorder := Recorder.claim(turn, build_caller, emit, should_stop)):
        return
    # With the database away, the lease runs out and the turn is seen as interrupted.
    with suppress(DatabaseError):
        try:
            recorder.finish(_failure_of(recorder))
        except Ended:
            # An erasure or a deletion runs inside another call, so it cannot tell the wire.
            if not Turn.objects.filter(pk=recorder.turn.pk).exclude(code="erased").exists():
                journal.report(recorder.conversation, recorder.turn, journal.STOPPED)
    llm.release_connection()


def _failure_of(recorder: Recorder) -> FerneryError | None:
    try:
        (_converse if llm.is_configured() else plain.reply)(recorder)
    except Ended:
        raise
    except FerneryError as error:
        return error
    except Exception as error:
        logger.error("A chat turn failed: %s", trace(error))
        return FerneryError("Something went wrong on the server. Send the message again.")
    return None


def _converse(recorder: Recorder) -> None:
    deadline = monotonic() + limits.CHAT_SECONDS
    history = prompts.History(recorder)
    steps: list[llm.ChatMessage] = []
    calls = 0
    for step in range(1, limits.CHAT_STEPS + 1):
        is_last = step == limits.CHAT_STEPS or calls == limits.CHAT_CALLS
        said = _ask(recorder, history, steps, deadline, is_last=is_last)
        if said.is_cut_off:
            raise LimitReached("The model's reply was cut off at its limit, or by its filter.")
        if not said.calls:
            if not said.text:
                raise llm.ModelDown("The language model answered with nothing. Ask again.")
            return
        calls += len(said.calls)
        if is_last or calls > limits.CHAT_CALLS:
            break
        if recorder.tokens >= limits.CHAT_TURN_TOKENS:
            raise LimitReached(
                f"Stopped at the limit of {limits.CHAT_TURN_TOKENS:,} tokens a turn."
            )
        steps.append(prompts.asked(said))
        for call in said.calls:
            outcome = tools.run_call(recorder, call.name, call.arguments)
            steps.append(prompts.answered(call, outcome.text, is_error=outcome.data is None))
    raise LimitReached(
        f"Stopped: the model kept calling tools. A turn has at most {limits.CHAT_STEPS} steps "
        f"and {limits.CHAT_CALLS} calls."
    )


def _ask(
    recorder: Recorder,
    history: prompts.History,
    steps: list[llm.ChatMessage],
    deadline: float,
    *,
    is_last: bool,
) -> llm.Said:
    while True:
        caller = recorder.caller()
        system = prompts.system(recorder.conversation.agent, caller, is_last=is_last)
        try:
            said = llm.stream(
                space_id=caller.space.pk,
                purpose="chat",
                messages=[system, *history.messages, *steps],
                tools=[described(tool) for tool in tools.offered(caller)],
                max_tokens=limits.CHAT_STEP_TOKENS,
                seconds=deadline - monotonic(),
                watch=recorder.write,
            )
        except llm.PromptRefused:
            if not history.shorten():
                raise
        else:
            recorder.end_text(said.text, tokens=said.tokens)
            return said
