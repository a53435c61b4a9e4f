"""Writes results as Markdown tables, which read well in a terminal and in the docs."""

import platform
import re
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path

import psutil

from benchmarks.changes import Shares
from benchmarks.datasets import CONVERSATION_K
from benchmarks.fit import Fit
from benchmarks.quality import SuiteScore
from benchmarks.speed import SizeResult
from benchmarks.targets import Check

Cell = str | float | None


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.exists() and re.search(r"model name\s*: (.+)", cpuinfo.read_text())
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    return (
        f"{model[1] if model else platform.processor() or 'unknown CPU'}, {cores} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    )


def table(heads: list[str], rows: list[list[Cell]]) -> str:
    """The first column is set left and the others right."""
    lines = [heads, *([_text(cell) for cell in row] for row in rows)]
    first, *others = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in others)])
    padded = ([line[0].ljust(first), *map(str.rjust, line[1:], others)] for line in lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in padded)


def _text(cell: Cell) -> str:
    if cell is None:
        return ""
    return f"{cell:z,.1f}" if isinstance(cell, float) else str(cell)


def quality_tables(results: dict[str, dict[str, SuiteScore]]) -> str:
    rows: dict[tuple[str, str], list[Cell]] = {}
    for scores in results.values():
        for name, suite in scores.items():
            for title, label, value in _quality_figures(name, suite):
                if value is not None:
                    rows.setdefault((title, label), [label]).append(value)
    return "\n\n".join(
        table([title, *results], [row for (under, _), row in rows.items() if under == title])
        for title in dict.fromkeys(title for title, _ in rows)
    )


def _quality_figures(name: str, suite: SuiteScore) -> Iterator[tuple[str, str, float | None]]:
    found, unrelated = "Evidence found, %", "Unrelated questions that return nothing, %"
    yield found, f"{name}, top {suite.k}, {suite.questions} questions", suite.score
    # BEAM has too few questions in a category for a figure to mean much; the JSON has them.
    if name == "locomo":
        for category, value in suite.categories.items():
            yield found, f"{name}: {category}", value
    yield "Answerable questions refused, %", name, suite.answerable_refused
    yield unrelated, name, suite.unrelated_refused
    yield unrelated, f"{name}: everyday questions alone", suite.everyday_refused
    if suite.mixed:
        lost = "Points lost in one space"
        yield lost, f"{name} beside paragraphs", suite.mixed.conversations_loss
        yield lost, f"paragraphs beside {name}", suite.mixed.paragraphs_loss


def speed_tables(results: dict[str, dict[int, SizeResult]], checks: list[Check]) -> str:
    timings: list[list[Cell]] = []
    conditions: list[list[Cell]] = []
    for name, sizes in results.items():
        for size, at in sizes.items():
            label, times = f"{name}, {size:,}", (at.recall, at.add, at.add_fact)
            timings.append([label, *(ms for t in times for ms in (t.median_ms, t.p95_ms))])
            loading = [at.loaded_per_second, at.settle_seconds, at.resident_mb]
            cheap = [at.empty_recalls, at.duplicate_facts]
            conditions.append([label, *loading, *cheap, at.load_average])
    timed = [f"{call} {of}" for call in ("recall", "add", "add_fact") for of in ("median", "p95")]
    noted = ["loaded/s", "settled in, s", "RSS, MB", "empty recalls", "duplicate facts", "load"]
    return tables(
        (["Milliseconds", *timed], timings), (["Run", *noted], conditions), verdicts(checks)
    )


def fit_tables(fit: Fit) -> str:
    weights: list[list[Cell]] = [
        [name, f"{w.current:z.2f}", "kept" if w.fitted is None else f"{w.fitted:z.2f}"]
        for name, w in fit.weights.items()
    ]
    recall: list[list[Cell]] = [[name, r.current, r.fitted] for name, r in fit.recall.items()]
    found = f"Evidence in the top {CONVERSATION_K}, floor off, %"
    return tables(
        (["Weight", "current", "fitted"], weights),
        ([found, "current", "fitted on the other conversations"], recall),
    )


def pairs_tables(results: dict[str, dict[str, Shares]], checks: list[Check]) -> str:
    rows: list[list[Cell]] = [
        [f"{name}: {relation}", *astuple(shares)]
        for name, relations in results.items()
        for relation, shares in relations.items()
    ]
    heads = ["Pairs", "count", "superseded, %", "raised, %", "either, %", "merged, %"]
    return tables((heads, rows), verdicts(checks))


def verdicts(checks: list[Check]) -> tuple[list[str], list[list[Cell]]]:
    return ["Target", "measured", "wanted", "holds"], [
        [c.name, f"{c.value:.2f}", f"{c.bound} {c.target:g}", "yes" if c.holds else "NO"]
        for c in checks
    ]


def tables(*each: tuple[list[str], list[list[Cell]]]) -> str:
    return "\n\n".join(table(heads, rows) for heads, rows in each if rows)
