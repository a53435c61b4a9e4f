"""Scores the marketplace's scan on texts in which all that it should find is marked."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from benchmarks.errors import BenchmarkError
from benchmarks.report import Cell, table
from marketplace.scan import LABELS, scan

SETS = [Path(__file__).with_name("scan") / name for name in ("tuning.txt", "held-out.txt")]
_MARKED = re.compile(r"⟦(\w+):(.+?)⟧", re.DOTALL)
_ESCAPE = re.compile(r"\\n|\\u([0-9a-f]{4})")


class Case(NamedTuple):
    text: str
    marks: list[tuple[str, int, int]]


@dataclass
class Tally:
    marked: int = 0
    missed: list[str] = field(default_factory=list)
    false_alarms: list[str] = field(default_factory=list)


@dataclass
class Score:
    texts: int
    harmless: int
    harmless_refused: int = 0
    kinds: dict[str, Tally] = field(default_factory=lambda: {kind: Tally() for kind in LABELS})


def read_cases(path: Path) -> list[Case]:
    lines = enumerate(path.read_text("utf-8-sig").splitlines(), start=1)
    return [_case(line, f"{path}, line {at}") for at, line in lines if line and line[:2] != "# "]


def _case(line: str, place: str) -> Case:
    line = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else "\n", line)
    text, *rest = _MARKED.split(line)
    marks = []
    for kind, value, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if kind not in LABELS:
            raise BenchmarkError(f"{place}: {kind!r} is none of {', '.join(LABELS)}.")
        marks.append((kind, len(text), len(text) + len(value)))
        text += value + after
    return Case(text, marks)


def measure_scan(cases: list[Case]) -> Score:
    """A catch has the mark's kind and overlaps it. A false alarm overlaps no mark."""
    score = Score(len(cases), sum(not case.marks for case in cases))
    for text, marks in cases:
        found = scan(text)
        score.harmless_refused += bool(found and not marks)
        for kind, start, end in marks:
            score.kinds[kind].marked += 1
            if not any(f.kind == kind and f.start < end and start < f.end for f in found):
                score.kinds[kind].missed.append(text)
        for each in found:
            if not any(each.start < end and start < each.end for _, start, end in marks):
                score.kinds[each.kind].false_alarms.append(text)
    return score


def scan_table(name: str, score: Score) -> str:
    rows: list[list[Cell]] = [
        [kind, tally.marked, tally.marked - len(tally.missed), len(tally.false_alarms)]
        for kind, tally in score.kinds.items()
    ]
    lines = [
        table([name, "Marked", "Caught", "False alarms"], rows),
        "",
        f"{score.texts} texts; {score.harmless_refused} of {score.harmless} harmless ones refused.",
    ]
    for kind, tally in score.kinds.items():
        lines += [f"- missed {kind}: {text!r}" for text in tally.missed]
        lines += [f"- false {kind}: {text!r}" for text in tally.false_alarms]
    return "\n".join(lines)
