"""Which tools chat offers, and running one call of them."""

import json
from contextlib import suppress
from datetime import timedelta
from typing import Any, NamedTuple

from django.conf import settings

from agents_app.chat import access, sources
from agents_app.chat.erasing import erase_ids
from agents_app.chat.recorder import Recorder
from agents_app.models import Part
from agents_app.wire.recording import UNNAMED, record
from core import limits, registry
from core.arguments import storable
from core.caller import Caller
from core.errors import FerneryError, Forbidden, InvalidArgument
from core.registry import Effect, Tool

_NEVER = {"delete", "transfer", "manage"}
_NAME_CHARS = 64
# `attachments` imports files and erases them; the others are for a person to decide.
_NEVER_GIVEN = ("attachments", "impersonal", "redact")


class Outcome(NamedTuple):
    text: str
    data: dict[str, Any] | None
    """None if the call failed."""


def offered(caller: Caller) -> list[Tool]:
    """The agent's own, less all that a text planted in memory could do lasting harm with.

    That is deleting, moving in bulk, jobs, and the web, where an address could carry memory out.
    """
    return [
        tool
        for tool in registry.tools_for(caller)
        if tool.capability not in _NEVER
        and tool.effect is not Effect.DESTROYS
        and not (tool.open_world or tool.follow)
    ]


def run_call(recorder: Recorder, name: str, arguments: str) -> Outcome:
    """A refusal is an outcome like any other. Only a caller that has lost its access raises."""
    caller = recorder.caller()
    part = recorder.begin(tool=name[:_NAME_CHARS] or UNNAMED, arguments=arguments)
    # A tool may ask the model itself.
    recorder.renew(timedelta(seconds=settings.LLM_TIMEOUT))
    reach = access.reach_of(caller)
    try:
        result = _call(caller, name, arguments)
    except FerneryError as error:
        text = _within_limit(error.message)
        recorder.change(part, state=Part.State.FAILED, code=error.code, text=text)
        return Outcome(text, None)
    drawn = sources.note(recorder.turn, caller, reach, result)
    erase_ids(drawn.vanished)
    text = _within_limit(result.text)
    recorder.change(part, state=Part.State.DONE, text=text, memories=drawn.memories, ms=result.ms)
    return Outcome(text, result.data)


def _call(caller: Caller, name: str, arguments: str) -> registry.Result:
    try:
        if name not in {tool.name for tool in offered(caller)}:
            raise Forbidden(f"The tool {name[:_NAME_CHARS]!r} is not offered in this chat.")
        given = _parse(arguments)
        _check_given(given)
    except FerneryError as error:
        # The wire outlives the conversation, so it gets no name that the model made up.
        is_known = any(tool.name == name for tool in registry.all_tools())
        record(caller, action=name if is_known else UNNAMED, error=error)
        raise
    return registry.call(caller, name, given)


def _parse(arguments: str) -> Any:
    try:
        return json.loads(arguments.strip() or "{}")
    except (RecursionError, ValueError) as error:
        raise InvalidArgument(
            f"The arguments are not valid JSON ({error}). Call the tool again with one JSON object."
        ) from None


def _check_given(given: Any) -> None:
    """Tools also take an object or a list that was written as a JSON string."""
    waiting = [given]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
            with suppress(RecursionError, ValueError):
                waiting.append(json.loads(value))
        elif isinstance(value, list):
            waiting += value
        elif isinstance(value, dict):
            if barred := next((name for name in _NEVER_GIVEN if name in value), None):
                raise Forbidden(f"The argument {barred!r} is not offered in this chat.")
            waiting += [value[name] for name in ("items", "messages") if name in value]


def _within_limit(text: str) -> str:
    if len(text) > limits.CHAT_RESULT_CHARS:
        note = f"\n[Cut short: it has {len(text):,} characters. Ask for less.]"
        text = text[: limits.CHAT_RESULT_CHARS - len(note)] + note
    return str(storable(text))
