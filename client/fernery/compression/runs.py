"""The output of tests, builds and installs, and of whatever has stack traces or diagnostics."""

import re
from collections import Counter

from fernery.compression.lines import FOREIGN, LOCATION, PASSING, Selection, pattern_of

_TITLE = re.compile(
    r"^_{2,} .+ _{2,}$|^_ [^_\s].* _$|^---- .+ ----$|^(?:FAIL|ERROR): |^\s*\d+\) \S"
)
_VERDICT = re.compile(
    r"^>\s|^\s*(?:left|right|[Ee]xpected|[Rr]eceived|[Aa]ctual|got|want)\b.*[:=]|^assertion|"
    r"^\s*\d+ (?:passing|pending)|^(?:Tests?|Test Suites|Test Files):? |^Ran \d+ |^test result|"
    r"^[#ℹ] (?:tests|pass) |^[=\s]*\d+ passed|^OK\b"
)
_WARNING = re.compile(r"(?i)\bwarn(?:ing)?\b|\wWarning\b|\bdeprecated\b|vulnerabilit")
_OUTCOME = re.compile(
    r"(?i)^\s*(?:successfully|added \d|removed \d|changed \d|installed \d|finished)"
)
_DETAIL = re.compile(r"^\s*(?:-->|= (?:help|note):|help:|note:)|\^-* \S|: note: |^ {2}\S")
_FRAME = re.compile(r'^\s+(?:File "|at |\d+: )')
_COVERED = re.compile(r"^\s*\S+[\s|]+(?:\d+\s+){0,4}(\d+(?:\.\d+)?)(?:%|\s*\|)")


def tests(selection: Selection) -> None:
    """For each failure: its name, the assertion, and its places in the project's own code."""
    selection.keep_ends(0, 3)
    for place, line in enumerate(selection.lines):
        if _TITLE.search(line) or _VERDICT.search(line):
            selection.whole.add(place)
    selection.kept -= {n for n in selection.kept if PASSING.search(selection.lines[n])}
    traces(selection)
    _warnings(selection, 3)
    _printed_by_failures(selection)
    coverage(selection)
    selection.marks_gaps = False


def build(selection: Selection) -> None:
    """Errors with their places and advice, and the first few of each warning."""
    selection.keep_ends(0, 3)
    traces(selection)
    _warnings(selection, 10)
    selection.keep(n for n, line in enumerate(selection.lines) if _OUTCOME.search(line))
    selection.marks_gaps = False


def traces(selection: Selection) -> None:
    """After an error, its details and every place that is not in a library or in a warning."""
    lines, after_error, is_in_warning = selection.lines, 0, False
    for place, line in enumerate(lines):
        if place in selection.errors:
            after_error, is_in_warning = 1, False
            selection.keep([place + 1] * line.endswith(":"))
        elif _WARNING.search(line) and not line.startswith((" ", ">")):
            after_error, is_in_warning = 0, True
        elif is_in_warning or PASSING.search(line):
            continue
        elif LOCATION.search(line[:2000]) and not FOREIGN.search(line):
            selection.whole.add(place)
            selection.keep([place + 1] * line.lstrip().startswith("File "))
        elif after_error and _DETAIL.search(line) and not _FRAME.search(line):
            selection.keep([place] * (after_error <= selection.most(4)))
            after_error += 1
        elif not line:
            after_error = 0
    _innermost_frames(selection)


def _innermost_frames(selection: Selection) -> None:
    """Where an error was raised is its location, even inside a library."""
    lines = selection.lines
    for place in selection.errors:
        above = range(place - 1, max(place - 5, -1), -1)
        raised = next((n for n in above if lines[n].lstrip().startswith('File "')), None)
        below = place + 1 < len(lines) and lines[place + 1].lstrip().startswith(("at ", "-->"))
        selection.whole.update([raised] if raised is not None else [], [place + 1] * below)


def _warnings(selection: Selection, usual: int) -> None:
    counts: Counter[str] = Counter()
    left_out, lines = 0, selection.lines
    for place, line in enumerate(lines):
        if place in selection.whole or not _WARNING.search(line) or line.startswith("   "):
            continue
        counts[kind := re.sub(r"[`'‘\"].*?[`'’\"]|^\S+:", "", pattern_of(line))] += 1
        if counts[kind] <= 2 and len(counts) <= selection.most(usual):
            selection.keep(
                [place, *(n for n in range(place + 1, len(lines))[:1] if "-->" in lines[n])]
            )
        else:
            left_out += 1
    if left_out:
        selection.note(len(lines), f"({left_out} more warnings)")


def _printed_by_failures(selection: Selection) -> None:
    """The end of what a failing test printed, which is often why its author printed it."""
    lines, start = selection.lines, None
    for place, line in enumerate(lines):
        if start is not None and line.startswith(("___", "===", "---")):
            selection.keep(range(max(start, place - selection.most(3)), place))
            start = None
        if line.startswith("---") and " Captured " in line:
            start = place + 1


def coverage(selection: Selection) -> bool:
    """The least covered files, and the total. False if there is no such table."""
    lines = selection.lines
    head = next(
        (n for n, line in enumerate(lines) if re.search(r"Stmts.*(Cover|Lines)", line)), None
    )
    if head is None:
        return False
    rows = [(float(m[1]), n) for n in range(head, len(lines)) if (m := _COVERED.search(lines[n]))]
    worst = [place for share, place in sorted(rows) if share < 100][: selection.most(10)]
    selection.keep(
        [head, *worst, *(n for _, n in rows if lines[n].startswith(("TOTAL", "All files")))]
    )
    selection.note(head, f"(Of {len(rows)} rows of coverage, the lowest)")
    return True


def looks_like_tests(lines: list[str]) -> bool:
    signs = sum(bool(PASSING.search(line) or _TITLE.search(line)) for line in lines[:2000])
    return signs >= 5 or any(
        re.search(r"\d+ (passed|failed|passing)\b", each) for each in lines[-8:]
    )
