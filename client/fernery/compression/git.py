"""Logs, differences and status."""

import re
from itertools import groupby, pairwise

from fernery.compression.lines import Selection

_GENERATED = re.compile(r"(?:\.lock|-lock\.\w+|\.sum|\.min\.\w+|\.map|\.snap|\.svg)$")
_STAT = re.compile(r" (\S+) +\| ")
_CHANGED = re.compile(r"\t(?:(?!both )[a-z ]+: +)?\S|(?:\?\?|[ MADR]{2}) \S")


def git(selection: Selection) -> None:
    lines = selection.lines
    if any(line.startswith("diff --git ") for line in lines):
        _differences(selection)
    elif any(re.match(r"commit [0-9a-f]{7}", line) for line in lines[:3]):
        _log(selection)
    elif sum(bool(_CHANGED.match(line)) for line in lines) > len(lines) / 2:
        _status(selection)
    else:
        selection.keep_ends(50, 5)


def _log(selection: Selection) -> None:
    """One line for each commit."""
    lines = selection.lines
    starts = [place for place, line in enumerate(lines) if re.match(r"commit [0-9a-f]{7}", line)]
    if len(starts) < 3:
        selection.keep_ends(80, 5)
        return
    for start, end in list(pairwise([*starts, len(lines)]))[: selection.most(50)]:
        block = lines[start:end]
        files = [found[1] for line in block if (found := _STAT.match(line))]
        changed = f" [{', '.join(files[:4])}{f' +{len(files) - 4}' * (len(files) > 4)}]" * bool(
            files
        )
        author = next(
            (x[7:].partition("<")[0].strip() for x in block if x.startswith("Author:")), ""
        )
        date = next((x[5:].strip() for x in block if x.startswith("Date:")), "")
        day = re.sub(r"^\w{3} | ?\d\d:\d\d:\d\d| [-+]\d{4}$", "", date)
        subject = next((x.strip() for x in block if x.startswith("    ")), "")
        selection.note(start, f"{block[0][7:15]} {day} {author}: {subject}{changed}")
    if (older := len(starts) - selection.most(50)) > 0:
        selection.note(len(lines), f"({older} older commits)")
    selection.marks_gaps = False


def _differences(selection: Selection) -> None:
    """What changed, without its surroundings. Files share the room when there is too little."""
    lines = selection.lines
    starts = [place for place, line in enumerate(lines) if line.startswith("diff --git ")]
    selection.keep(range(min(starts[0], selection.most(20))))
    files = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        first = next((n for n in range(start, end) if lines[n].startswith("@@")), end)
        last = next((n for n in range(first, end) if lines[n].startswith("commit ")), end)
        changed = [n for n in range(first, last) if lines[n].startswith(("+", "-", "@@"))]
        # The next commit's id and subject stay, or its changes would pass for this one's.
        selection.keep([last] * (last < end))
        selection.keep([n for n in range(last, end) if lines[n].startswith("    ")][:1])
        files.append((start, first, changed))
    room = selection.most(300)
    shares = {}
    for done, (start, _, changed) in enumerate(sorted(files, key=lambda file: len(file[2]))):
        is_generated = _GENERATED.search(lines[start])
        shares[start] = 0 if is_generated else min(len(changed), room // (len(files) - done))
        room -= shares[start]
    for start, first, changed in files:
        signs = [lines[place][0] for place in changed]
        how = [
            x.split(" mode")[0]
            for x in lines[start:first]
            if x.startswith(("new", "del", "rename f"))
        ]
        about = ", ".join([f"+{signs.count('+')} -{signs.count('-')}", *how])
        selection.note(start, f"{lines[start].rpartition(' b/')[2]} ({about})")
        selection.keep(changed[: shares[start]])
        if shares[start] and (rest := changed[shares[start] :]):
            selection.note(rest[0], f"({len(rest)} more lines of changes)")
    selection.marks_gaps = False


def _status(selection: Selection) -> None:
    lines = selection.lines
    for is_entry, group in groupby(range(len(lines)), lambda n: bool(_CHANGED.match(lines[n]))):
        places = [place for place in group if not lines[place].startswith('  (use "git')]
        shown = selection.most(25) if is_entry else len(places)
        selection.keep(places[:shown])
        if places[shown:]:
            selection.note(places[shown], f"\t({len(places) - shown} more)")
    selection.marks_gaps = False
