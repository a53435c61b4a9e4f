"""How two sets of files differ, line by line."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from skills.format.files import SKILL_MD, as_text

_CONTEXT = 3
_LINES_SHOWN = 5_000
_LINES_IN_ALL = 20_000
# Matching is quadratic at worst. Beyond this many pairs of lines, a change is one block.
_PAIRS_MATCHED = 4_000_000

Change = tuple[int, int, int, int]


class Line(NamedTuple):
    kind: Literal["same", "added", "removed"]
    old: int | None
    new: int | None
    text: str


@dataclass(frozen=True, slots=True)
class FileDiff:
    path: str
    status: Literal["added", "removed", "changed"]
    binary: bool
    """Or too long to show: either way it has no hunks."""
    size: int
    """In bytes, as it is now or last was."""
    hunks: list[list[Line]]

    def count(self, kind: str) -> int:
        return sum(line.kind == kind for hunk in self.hunks for line in hunk)

    @property
    def added(self) -> int:
        return self.count("added")

    @property
    def removed(self) -> int:
        return self.count("removed")


def diff_files(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> list[FileDiff]:
    """Takes two `SkillFiles.files`, or `{}` for nothing. Unchanged files are left out."""
    diffs, room = [], _LINES_IN_ALL
    for path in sorted(old.keys() | new.keys(), key=lambda path: (path != SKILL_MD, path)):
        if old.get(path) == new.get(path):
            continue
        before, after = (_shown(path, each, min(room, _LINES_SHOWN)) for each in (old, new))
        diffs.append(
            FileDiff(
                path=path,
                status="added" if path not in old else "changed" if path in new else "removed",
                binary=before is None or after is None,
                size=len(new[path] if path in new else old[path]),
                hunks=[] if before is None or after is None else list(_hunks(before, after)),
            )
        )
        room -= sum(map(len, diffs[-1].hunks))
    return diffs


def changes(old: list[str], new: list[str]) -> list[Change]:
    """Each stretch `old[a:b]` that became `new[c:d]`, in order."""
    head, tail, shortest = 0, 0, min(len(old), len(new))
    while head < shortest and old[head] == new[head]:
        head += 1
    while head + tail < shortest and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(before) * len(after) > _PAIRS_MATCHED:
        return [(head, head + len(before), head, head + len(after))]
    return [
        (head + a, head + b, head + c, head + d)
        for tag, a, b, c, d in SequenceMatcher(None, before, after).get_opcodes()
        if tag != "equal"
    ]


def _shown(path: str, files: Mapping[str, bytes], most_lines: int) -> str | None:
    data = files.get(path, b"")
    return as_text(data) if path == SKILL_MD or data.count(b"\n") <= most_lines else None


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _hunks(before: str, after: str) -> Iterator[list[Line]]:
    old, new = _lines(before), _lines(after)

    def same(start: int, stop: int, shift: int) -> list[Line]:
        return [Line("same", at + 1, at + 1 + shift, old[at]) for at in range(start, stop)]

    hunk: list[Line] = []
    done = shift = 0
    for a, b, c, d in changes(old, new):
        if hunk and a - done > 2 * _CONTEXT:
            yield hunk + same(done, done + _CONTEXT, shift)
            hunk = []
        hunk += same(done if hunk else max(done, a - _CONTEXT), a, shift)
        hunk += [Line("removed", at + 1, None, old[at]) for at in range(a, b)]
        hunk += [Line("added", None, at + 1, new[at]) for at in range(c, d)]
        done, shift = b, d - b
    if hunk:
        yield hunk + same(done, min(len(old), done + _CONTEXT), shift)
