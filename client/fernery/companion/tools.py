"""What follows a tool's call."""

import json
from typing import Any

from fernery.companion.briefing import nudge
from fernery.companion.moment import Moment
from fernery.companion.repository import digest
from fernery.companion.tokens import tokens_in

EDITING = ("Edit", "MultiEdit", "Write")
WATCHED = ("Bash", "Read", "Grep", "Glob", *EDITING)
PRUNED_AFTER = 6
"""Steps of the model, after which it has no more use for the arguments of a failed call."""

_WORTH_SPARING = 600
_UNCHANGED = "[fernery: the same as when you last made this call. Make it again to get it whole.]"


def after(moment: Moment) -> None:
    response = moment.said.get("tool_response")
    response = response if isinstance(response, dict) else {}
    if moment.tool == "Bash":
        from fernery.companion import shell

        shell.after(moment, response)
    elif moment.tool in EDITING:
        _edited(moment)
    elif moment.tool in WATCHED and moment.settings.repeats:
        _spare_a_repeat(moment, response)
    if moment.settings.hints and moment.settings.graph:
        from fernery.companion import hints

        hints.offer(moment, response)
    nudge(moment)


def prune(moment: Moment) -> None:
    """For OpenCode: shorter arguments for each old call that failed, by its id."""
    pruned = moment.output["pruned"] = {}
    for call in moment.said["failed"] if moment.settings.prune else ():
        if call["age"] >= PRUNED_AFTER:
            short = pruned[call["id"]] = {n: _pruned(value) for n, value in call["input"].items()}
            if short != call["input"]:
                _spared(
                    moment, call["tool"], "pruned", json.dumps(call["input"]), json.dumps(short)
                )


def _pruned(value: Any) -> Any:
    is_long = isinstance(value, str) and len(value) > 200
    return f"{value[:80]}… [fernery: pruned, since this call failed]" if is_long else value


def _edited(moment: Moment) -> None:
    from fernery.companion.lessons import note_edit

    session, given = moment.session, moment.given
    if path := moment.repository.inside(given["file_path"]):
        texts = [each.get("new_string", "")[:300] for each in given.get("edits", [given])]
        if path in session.edits or len(session.edits) < 50:
            session.edits[path] = [*session.edits.get(path, []), *texts][-20:]
        session.touched = [*(each for each in session.touched if each != path), path]
        note_edit(moment, path)


def _spare_a_repeat(moment: Moment, response: dict[str, Any]) -> None:
    """Never twice running, since the host may have cleared the first result from the context."""
    holder = response["file"] if response.get("type") == "text" else response
    name = "content" if holder.get("content") else "filenames"
    if len(text := str(holder.get(name) or "")) < _WORTH_SPARING:
        return
    call = digest(json.dumps([moment.tool, moment.given], sort_keys=True))
    if moment.session.results.pop(call, None) != digest(text):
        moment.session.results[call] = digest(text)
        return
    brief = holder | {name: _UNCHANGED if name == "content" else [_UNCHANGED]}
    moment.output["updatedToolOutput"] = brief if holder is response else response | {"file": brief}
    _spared(moment, moment.tool, "repeat", text, _UNCHANGED)


def _spared(moment: Moment, tool: str, how: str, whole: str, brief: str) -> None:
    if moment.settings.feed:
        sizes = {"tokens_before": tokens_in(whole), "tokens_after": tokens_in(brief)}
        moment.report("compressed", subject=tool, strategy=how, **sizes)
