"""How much long output shrinks, and whether any failure's name or place is lost."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmarks import report
from benchmarks.companion.outputs import MAKERS, Output, can_run
from benchmarks.progress import say
from benchmarks.targets import Check, at_least, at_most
from fernery.compression.shrinking import is_short, shrink

_POINTER = "/home/someone/.local/state/fernery/output/0123456789ab.txt"


@dataclass
class Shrinkage:
    outputs: int = 0
    before: int = 0
    after: int = 0
    needed: int = 0
    lost: int = 0

    @property
    def share(self) -> float:
        return 1 - self.after / max(self.before, 1)

    def count(self, output: Output) -> None:
        shrunk = shrink(output.text, command=output.command, original=_POINTER)
        text = shrunk.text if shrunk else output.text
        self.outputs += 1
        self.before, self.after = self.before + len(output.text), self.after + len(text)
        self.needed += len(output.needed)
        self.lost += sum(each not in text for each in output.needed)


def measure_compression(programs: Iterable[str] = MAKERS) -> dict[str, Shrinkage]:
    results, overall = dict[str, Shrinkage](), Shrinkage()
    for program in programs:
        if not can_run(program):
            say(f"Leaving out {program}, which is not installed.")
            continue
        with tempfile.TemporaryDirectory() as folder:
            for output in MAKERS[program](Path(folder)):
                if not is_short(output.text, 0):
                    results.setdefault(program, Shrinkage()).count(output)
                    overall.count(output)
    return results | {"all": overall}


def check_compression(results: dict[str, Shrinkage]) -> list[Check]:
    return [
        at_least("Share of characters removed", results["all"].share, 0.6),
        at_most("Names and places lost", results["all"].lost, 0),
    ]


def compression_table(results: dict[str, Shrinkage]) -> str:
    heads = ["Program", "Long outputs", "Before", "After", "Removed", "Names and places", "Lost"]
    rows: list[list[report.Cell]] = [
        [name, r.outputs, r.before, r.after, f"{r.share:.0%}", r.needed, r.lost]
        for name, r in results.items()
    ]
    return report.table(heads, rows)
