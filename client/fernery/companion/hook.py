"""`fernery hook`: Claude Code's hook JSON in and out. Whatever goes wrong, the agent carries on."""

import json
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

DEADLINE_SECONDS = 0.85
INPUT_BYTES = 32 * 1024**2

EVENTS = {
    "SessionStart": "briefing.start",
    "UserPromptSubmit": "briefing.prompt",
    "PreToolUse": "shell.before",
    "PostToolUse": "tools.after",
    "PostToolUseFailure": "shell.failed",
    "PreCompact": "turns.save_snapshot",
    "Stop": "turns.finish",
    "SessionEnd": "turns.finish",
}
"""Each is loaded only when it is needed."""
_OPENCODES = {"PruneInputs": "tools.prune"}
_begun: dict[str, list[str]] = {}


def run(arguments: list[str]) -> NoReturn:
    """Never fails, since a host takes a failing hook for a refusal."""
    try:
        signal.signal(signal.SIGALRM, _give_way)
        signal.setitimer(signal.ITIMER_REAL, DEADLINE_SECONDS)
        reply = respond(json.loads(sys.stdin.buffer.read(INPUT_BYTES)), arguments)
        signal.setitimer(signal.ITIMER_REAL, 0)
        if reply:
            print(json.dumps(reply), flush=True)
    except Exception:
        with suppress(Exception):
            _keep_traceback()
    finally:
        os._exit(0)


def _give_way(*_: object) -> NoReturn:
    """What was ready to be said still is, such as that a command failed."""
    try:
        for event, context in _begun.items():
            if reply := _reply(event, context, {}):
                print(json.dumps(reply), flush=True)
    finally:
        os._exit(0)


def respond(said: dict[str, Any], arguments: list[str]) -> dict[str, Any]:
    from pathlib import Path

    from fernery.companion import repository, session, settings
    from fernery.companion.destination import from_arguments
    from fernery.companion.moment import Moment
    from fernery.errors import NotConfigured

    event = said["hook_event_name"]
    try:
        destination, chosen = from_arguments(arguments), settings.load()
    except NotConfigured as error:
        warning = f"Fernery's companion is off. {error.message}"
        return {"systemMessage": warning} if event == "SessionStart" else {}
    if not chosen.enabled or not (handler := (EVENTS | _OPENCODES).get(event)):
        return {}
    with session.opened(f"{said['session_id']} {said.get('agent_id', '')}") as kept:
        kept.folder = kept.folder or said["cwd"]
        found = repository.find(kept.folder)
        file = str(Path(said["cwd"], (said.get("tool_input") or {}).get("file_path") or ""))
        if any(chosen.ignores(f) for f in (kept.folder, said["cwd"], file)):
            return {}
        moment = Moment(said, chosen, found, kept, destination)
        _begun[event] = moment.context
        module, _, function = handler.partition(".")
        getattr(import_module(f"fernery.companion.{module}"), function)(moment)
    destination.wake_worker()
    return _reply(event, moment.context, moment.output)


def _reply(event: str, context: list[str], output: dict[str, Any]) -> dict[str, Any]:
    told = output | ({"additionalContext": "\n".join(context)} if context else {})
    return {"hookSpecificOutput": {"hookEventName": event, **told}} if told else {}


def _keep_traceback() -> None:
    import traceback

    from fernery.companion import faults

    faults.note(traceback.format_exc())
