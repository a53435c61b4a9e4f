"""Draws the manual's charts from its own tables, so that each figure stands in one place."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.errors import BenchmarkError

DOCS = Path(__file__).parents[1] / "docs"
_GREEN, _GREYS = "#1f7a4d", ("#8a938e", "#c5cbc7")
_NUMBER = re.compile(r"[\d,]+(\.\d+)?")
_STYLE = {"font.size": 10, "axes.spines.top": False, "axes.spines.right": False}


class Chart(NamedTuple):
    name: str
    corner: str
    """The first cell of its table."""
    title: str
    columns: tuple[str, ...]


CHARTS = (
    Chart(
        "quality",
        "Share of the evidence found, %",
        "Evidence found, %",
        ("Fernery", "mem0", "bm25s"),
    ),
    Chart(
        "ablations", "Evidence in the top 10, %", "Evidence in the top 10, %", ("LoCoMo", "BEAM")
    ),
    Chart("speed", "Median, ms", "Median time, ms (less is better)", ("Recall", "Add a message")),
    Chart("scale", "Memories in the space", "Median recall, ms", ("Median, ms",)),
    Chart("soak", "Held, MB", "Memory by quarter of an hour, MB", ("Second", "Third", "Last")),
)


def draw_charts() -> list[Path]:
    text = (DOCS / "benchmarks.md").read_text()
    return [_draw(chart, read_table(text, chart.corner)) for chart in CHARTS]


def read_table(text: str, corner: str) -> dict[str, dict[str, float]]:
    """By row and column, the cells that are numbers."""
    for block in text.split("\n\n"):
        if block.startswith(f"| {corner} |"):
            heads, _, *rows = (
                [c.strip() for c in line.split("|")[1:-1]] for line in block.splitlines()
            )
            return {
                row[0].replace("`", ""): {
                    head: float(cell.replace(",", ""))
                    for head, cell in zip(heads[1:], row[1:], strict=True)
                    if _NUMBER.fullmatch(cell)
                }
                for row in rows
            }
    raise BenchmarkError(f"docs/benchmarks.md has no table that begins with {corner!r}.")


def _draw(chart: Chart, table: dict[str, dict[str, float]]) -> Path:
    path, count = DOCS / "images" / f"chart-{chart.name}.png", len(chart.columns)
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(8, 0.9 + len(table) * (0.14 + 0.17 * count)), layout="constrained")
        axes = figure.subplots()
        for number, (column, colour) in enumerate(
            zip(chart.columns, (_GREEN, *_GREYS), strict=False)
        ):
            places = np.arange(len(table)) + (number - (count - 1) / 2) * 0.8 / count
            values = [row.get(column, np.nan) for row in table.values()]
            bars = axes.barh(places, values, 0.75 / count, color=colour, label=column)
            axes.bar_label(bars, fmt="%g", padding=3, fontsize=8)
        axes.set_yticks(range(len(table)), list(table))
        axes.invert_yaxis()
        axes.margins(x=0.07, y=0.02)
        axes.set_title(chart.title, loc="left")
        if count > 1:
            figure.legend(loc="outside lower right", ncols=count, frameon=False)
        figure.savefig(path, dpi=110, metadata={"Software": None})
    return path
