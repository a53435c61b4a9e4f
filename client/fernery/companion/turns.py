"""The end of a turn, and the snapshot that carries a task over a compaction."""

import re

from fernery.companion.moment import Moment
from fernery.companion.tokens import tokens_in

SNAPSHOT_CHARS = 2_400
_FENCED = re.compile(r"(```|~~~).*?(?:\1|\Z)", re.S)


def prose(text: str, most: int) -> str:
    """One line without its blocks of code. A word is never cut, so a secret stays recognisable."""
    line = " ".join(_FENCED.sub(" ", text[:20_000]).split())
    return line if len(line) <= most else line[:most].rpartition(" ")[0] + "…"


def finish(moment: Moment) -> None:
    note_work(moment, prose(moment.said.get("last_assistant_message") or "", 300))
    if moment.said["hook_event_name"] == "Stop":
        check_code(moment)


def note_work(moment: Moment, outcome: str = "") -> None:
    session, settings = moment.session, moment.settings
    edits = session.edits if settings.work_notes else {}
    steps = session.steps[-50:] if settings.playbooks and len(session.steps) >= 3 else []
    if edits:
        asked = "".join(session.prompts[-1:])
        moment.report("work", subject=asked, outcome=outcome, steps=steps, edits=edits)
    elif steps:
        moment.report("work", steps=steps)
    session.edits, session.steps = {}, []


def check_code(moment: Moment) -> None:
    """The worker brings the graph up to date, and looks for memories whose code has changed."""
    if moment.settings.graph or moment.settings.anchors:
        moment.report("checked")


def save_snapshot(moment: Moment) -> None:
    session = moment.session
    if not moment.settings.snapshots:
        return
    failing = [
        f"`{each['subject']}`: {each['outcome'][:120]}" for each in session.failures.values()
    ]
    parts = {
        "First asked": session.prompts[:1],
        "Asked since": session.prompts[1:],
        "Files edited": session.touched[::-1],
        "Still failing": failing[::-1],
        "Latest commands": [f"`{each}`" for each in session.steps[::-1]],
    }
    room = SNAPSHOT_CHARS // len(parts) - 20
    lines = [f"{name}: {prose('; '.join(items), room)}" for name, items in parts.items() if items]
    session.snapshot = "\n".join(lines)
    if lines and moment.settings.feed:
        moment.report("snapshot", tokens_after=tokens_in(session.snapshot))
