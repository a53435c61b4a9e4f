"""Which lines must never be dropped, and how what is kept is written out."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

_CODES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
_ERROR = re.compile(
    r"(?<![\w/.-])(?i:errors?|fatal|panic(?:ked)?|exception|traceback|fail(?:ed|ures?|ing|s)?|"
    r"denied|refused|aborted|segmentation fault|not found|no such file|cannot|timed out|killed|"
    r"undefined reference|critical)(?![\w/-]|\.\w)|[a-z](?:Error|Exception)\b|\bERR!|^E {2,}\S|"
    r"^\s*(?:not ok\b|[✖✗✘×●] )|^CONFLICT|^make.*\*\*\*|\bE[A-Z]{4,12}:"
)
# In source code and in history, such words are everywhere. Only these forms report something.
_REPORTED = re.compile(
    r"\b(?:ERROR|FATAL|CRITICAL|FAILED|CONFLICT)\b|(?:^|: )(?:error|fatal)(?:\[\w+\]| TS\d+)?: |"
    r"^\w+: .*(?:denied|No such file)|^[\w.]*(?:Error|Exception): |^Traceback"
)
PASSING = re.compile(
    r"\sPASSED\b|^PASSED |\.\.\. ok$|^\s*(?:ok \d|[✓✔√] |--- PASS|=== (?:RUN|PAUSE|CONT)|"
    r"# Subtest:)|^PASS\s|^ok\s+\S+\s"
)
LOCATION = re.compile(r"""\w\.[A-Za-z]\w{0,5}(?::\d+|\(\d+,\d+\)|", line \d+)""")
FOREIGN = re.compile(
    r"site-packages/|node_modules/|node:internal|/lib/python\d|/rustc/|\.cargo/|<frozen"
)
_VARYING = re.compile(r"0x[0-9a-f]+|\b[0-9a-f]{7,}\b|\d+(?:\.\d+)?")
_SCANNED = 2_000
_WIDEST = 300


def cleaned(text: str) -> list[str]:
    """Without colours, and with only the last state of a line that redraws itself."""
    lines, text = [], text if "\n" in text else text.replace("\r", "\n")
    for line in _CODES.sub("", text).replace("\r\n", "\n").removesuffix("\n").split("\n"):
        *earlier, last = line.rstrip("\r").split("\r")
        lines += [*filter(is_error, earlier), last.rstrip()]
    return lines


def is_error(line: str) -> bool:
    if not _ERROR.search(line):
        return False
    return not PASSING.search(line[:_SCANNED]) or " FAILED" in line


def is_reported(line: str) -> bool:
    return bool(_REPORTED.search(line))


def pattern_of(line: str) -> str:
    """The same for lines that differ only in their numbers."""
    return _VARYING.sub("#", line[:_SCANNED])


class Selection:
    """A strategy keeps lines and adds notes. It cannot let go of a line that reports an error."""

    def __init__(self, lines: list[str], *, room: float, is_content: bool) -> None:
        self.lines, self._room = lines, room
        judge = is_reported if is_content else is_error
        self.errors = {place for place, line in enumerate(lines) if judge(line)}
        self.whole = set(self.errors)
        """Neither dropped nor cut short."""
        self.kept: set[int] = set()
        self.notes: dict[int, list[str]] = {}
        """By the line that they stand before."""
        self.marks_gaps = True

    def most(self, usual: int) -> int:
        """An allowance, which shrinks as the context fills."""
        return max(round(usual * self._room), 1)

    def keep(self, places: Iterable[int]) -> None:
        self.kept.update(place for place in places if 0 <= place < len(self.lines))

    def keep_ends(self, head: int, tail: int) -> None:
        count = len(self.lines)
        self.keep([*range(self.most(head) if head else 0), *range(count - self.most(tail), count)])

    def note(self, place: int, text: str) -> None:
        self.notes.setdefault(place, []).append(text)

    def written(self) -> list[str]:
        chosen, out, last = self.kept | self.whole, list[str](), -1
        for place in sorted(chosen | self.notes.keys()):
            if place in self.notes:
                out += self.notes[place]
            elif self.marks_gaps and any(self.lines[last + 1 : place]):
                out.append("…")
            last = place - (place not in chosen)
            if place in chosen and (line := self.lines[place]):
                is_cut = len(line) > _WIDEST and place not in self.whole
                out.append(line[:_WIDEST] + "…" if is_cut else line)
        return _without_runs(out, {self.lines[place] for place in self.whole})


def _without_runs(lines: list[str], whole: set[str]) -> list[str]:
    """A repeated line is shown once, with its count. An error is, only if it follows itself."""
    counts, out, seen = Counter(lines), list[str](), set[str]()
    for line, run in groupby(lines):
        length = len(list(run))
        is_frequent = counts[line] > 5 and len(line) > 20 and line not in whole
        if is_frequent and line not in seen:
            out += [line, f"  (that line, {counts[line]} times in all)"]
        elif length > 3 and line != "…" and not is_frequent:
            out += [line, f"  (that line, {length} times)"]
        elif not is_frequent:
            out += [line] * (1 if line == "…" else length)
        seen.add(line)
    return out
