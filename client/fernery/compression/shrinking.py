"""Choosing a strategy, and holding every one of them to the same promises."""

import re
from typing import NamedTuple

from fernery import commands
from fernery.compression import git, listings, runs, shapes
from fernery.compression.lines import FOREIGN, LOCATION, Selection, cleaned, is_error

SHORT_CHARS = 2_000
"""Output up to this long is never touched; with a full context, up to half of it."""

_TIMING = re.compile(
    r"(?<!\d)\d+(?:\.\d+)? ?(?:ms|s|sec\w*)\b|0x[0-9a-f]{6,}|"
    r"\d\d:\d\d:\d\d(?:[.,]\d+)?|duration_ms.*"
)
_CONTENT = ("grep", "listing", "git")
_WORTH_IT = 0.9
_FIXED_SHOWN = 10


class Shrunk(NamedTuple):
    text: str
    kind: str


def is_short(text: str, fill: float) -> bool:
    return len(text) <= SHORT_CHARS * (1 - fill / 2)


def shrink(
    text: str, *, command: str = "", fill: float = 0, previous: str | None = None, original: str
) -> Shrunk | None:
    """None if it is better left as it is.

    `fill` is how full the context is, from 0 to 1. `previous` is what the same command gave
    earlier in that context, and `original` says where all of `text` can be read.
    """
    kind = commands.kind_of(command)
    if is_short(text, fill) or kind == "file" or "\0" in text:
        return None
    lines, room = cleaned(text), 1 - 0.7 * fill
    # `git commit` prints what its hooks do, and that is no content.
    is_running = kind == "git" and not commands.only_looks(command)
    kind = "" if commands.is_mixed(command) else kind or _sniffed(lines)
    selection = Selection(lines, room=room, is_content=kind in _CONTENT and not is_running)
    if outline := shapes.outline_of_json(text, selection.most(5)):
        # Its error lines are in the outline, as values. A line of JSON may be the whole of it.
        kind, out = "json", [outline]
    else:
        kind, out = _select(selection, kind), selection.written()
        if previous is not None and _size(changes := _changes(selection, previous)) < _size(out):
            kind, out = "repeat", changes
    shrunk = "\n".join([*out, f"[fernery: cut from {len(lines)} lines. All of it: {original}]", ""])
    return Shrunk(shrunk, kind) if len(shrunk) < _WORTH_IT * len(text) else None


def _size(lines: list[str]) -> int:
    return sum(map(len, lines))


def _select(selection: Selection, kind: str) -> str:
    strategies = {"tests": runs.tests, "build": runs.build, "install": runs.build, "git": git.git}
    strategies |= {"grep": listings.matches, "listing": listings.names}
    if kind in strategies:
        strategies[kind](selection)
        return kind
    if runs.coverage(selection):
        return "coverage"
    if selection.errors:
        runs.traces(selection)
    if shapes.table(selection):
        return "table"
    shapes.anything(selection)
    frames = (
        n for n, x in enumerate(selection.lines) if FOREIGN.search(x) and LOCATION.search(x[:2000])
    )
    for place in list(frames) if selection.errors else ():
        below = selection.lines[place].lstrip().startswith("File ")
        selection.kept -= {place, *[place + 1] * below}
    return "other"


def _sniffed(lines: list[str]) -> str:
    """For a script that runs something else, or for no command at all."""
    head = lines[:400]

    def share(pattern: str | re.Pattern[str]) -> float:
        return sum(bool(re.match(pattern, line)) for line in head) / len(head)

    if any(re.match(r"diff --git |commit [0-9a-f]{40}|On branch ", line) for line in head[:3]):
        return "git"
    if runs.looks_like_tests(lines):
        return "tests"
    if (
        share(r"\s*(?:Collecting|Downloading|Using cached|Requirement already|Unpacking|npm http)")
        > 0.2
    ):
        return "install"
    if share(r"\s*Compiling |(?:\S+ (?:- )?)?(?:error|warning)(?:\[\w+\]| TS\d+)?: ") > 0.05:
        return "build"
    if share(r"[^\s:]+\.\w+:\d+:") > 0.6:
        return "grep"
    return "listing" if share(r"[^\s:,]*/[^\s:,]+$|[-dl][-rwx]{9}") > 0.8 else ""


def _changes(selection: Selection, previous: str) -> list[str]:
    """Errors are shown every time, with their places, since they are still there."""
    lines, old = selection.lines, cleaned(previous)
    before, now = ({_TIMING.sub("", line) for line in each} for each in (old, lines))
    new = {place for place, line in enumerate(lines) if _TIMING.sub("", line) not in before}
    if len(new) > max(selection.most(20), len(lines) / 2):
        return selection.written()
    gone = [n for n, line in enumerate(old) if _TIMING.sub("", line) not in now]
    gone.sort(
        key=lambda place: (not old[place].startswith(("FAIL", "test ")), not is_error(old[place]))
    )
    if not new and not gone:
        head = "Same as the last run of this command."
    else:
        head = "Since the last run of this command, with its errors:"
    shown = selection.whole | (new if len(new) <= selection.most(20) else new & selection.kept)
    out = [head, *(lines[place] for place in sorted(shown))]
    out += [f"No longer: {old[place][:200]}" for place in gone[:_FIXED_SHOWN] if old[place]]
    return out + [f"({len(gone) - _FIXED_SHOWN} more lines are gone)"] * (len(gone) > _FIXED_SHOWN)
