"""Reading order: a page is cut at its gutters, again and again.

The gap between two columns of a table looks like a gutter. What tells them apart is that columns
of text hold prose, and that files mostly draw a table row by row and text column by column.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import inf
from statistics import median

from memory.readers.pdf.pages import SLACK, Line, Rule, rows_of

Rows = list[list[Line]]

_MOST_GUTTERS = 12
_MOST_CUTS = 12
_NARROWEST_COLUMN = 60
_TALLEST_TABLE_ROW = 8
"""Lines. So few between two rules are a row whose cells wrap."""
_PROSE_CHARS = 18
_LONG_PROSE_CHARS = 35


def regions(lines: list[Line], across: list[Rule], cuts: int = 0) -> Iterator[Rows]:
    """The stretches of a page that read from top to bottom, in order."""
    if not (rows := rows_of(lines)):
        return
    margin = min(line.left for line in lines) + _NARROWEST_COLUMN
    edges = Counter(int(line.left) for line in lines if line.left > margin)
    found = [
        (x, start, stop)
        for x, _ in edges.most_common(_MOST_GUTTERS if cuts < _MOST_CUTS else 0)
        for start, stop in _clear_runs(rows, across, x)
        if _are_columns(*_sides(rows[start:stop], x))
    ]
    if not found:
        yield rows
        return
    x, start, stop = max(found, key=lambda each: (each[2] - each[1], -each[0]))
    above, below = ([line for row in part for line in row] for part in (rows[:start], rows[stop:]))
    for part in (above, *_sides(rows[start:stop], x), below):
        yield from regions(part, across, cuts + 1)


def _sides(rows: Rows, x: float) -> tuple[list[Line], list[Line]]:
    lines = [line for row in rows for line in row]
    return [n for n in lines if n.left < x - SLACK], [n for n in lines if n.left >= x - SLACK]


def _clear_runs(rows: Rows, across: list[Rule], x: float) -> Iterator[tuple[int, int]]:
    """Runs of rows in which nothing crosses the gutter that ends at x."""
    rules = [rule.at for rule in across if rule.start < x - 4 * SLACK and rule.stop > x]
    tops = [0, *(row[0].y for row in rows), inf]
    ruled = {i for i, (above, y) in enumerate(pairwise(tops)) if any(above < r < y for r in rules)}
    start = 0
    for index, row in enumerate([*rows, []]):
        is_crossed = any(n.left < x - SLACK and n.right > x - 2 * SLACK for n in row)
        if is_crossed or index in ruled or not row:
            if not ({start, index} <= ruled and index - start <= _TALLEST_TABLE_ROW):
                yield from _trimmed(rows, start, index, x)
            start = index + is_crossed


def _trimmed(rows: Rows, start: int, stop: int, x: float) -> Iterator[tuple[int, int]]:
    """Without rows at the ends that only happen to miss the gutter: a table's, or a heading."""
    sides = {index: _sides([rows[index]], x) for index in range(start, stop)}
    level = {i for i, (a, b) in sides.items() if a and b and a[-1].drawn + 1 == b[0].drawn}
    if len(level) < len(sides) / 2:
        while start in level:
            start += 1
        while stop > start and stop - 1 in level:
            stop -= 1
    last = max((line.drawn for i in range(start, stop) for line in sides[i][1]), default=None)
    if last is None:
        return
    if not level and rows[start][0].drawn <= last:
        while rows[stop - 1][0].drawn > last and not sides[stop - 1][1]:
            stop -= 1
    if stop - start > 1:
        yield start, stop


def _are_columns(left: list[Line], right: list[Line]) -> bool:
    if not left or not right:
        return False
    drawn = sorted([(n.drawn, 0) for n in left] + [(n.drawn, 1) for n in right])
    crossings = sum(a[1] != b[1] for a, b in pairwise(drawn))
    if right[0].y > left[-1].y + SLACK or left[0].y > right[-1].y + SLACK:
        return False
    if crossings <= 1 + min(len(left), len(right)) // 8:
        level = {round(n.y) for n in left} & {round(n.y) for n in right}
        is_staggered = len(level) < min(len(left), len(right)) / 2 and len(drawn) > 5
        return is_staggered or _is_prose(left) or _is_prose(right)
    return _is_prose(left) and _is_prose(right) and min(len(left), len(right)) > 2


def _is_prose(lines: list[Line]) -> bool:
    texts = [line.text for line in lines if line.text]
    if len(texts) < 2:
        return False
    chars = median(len(text) if text.isascii() else len(text.encode()) * 0.8 for text in texts)
    running_on = sum(text[0].isalpha() and not text[0].isupper() for text in texts) / len(texts)
    return chars >= _LONG_PROSE_CHARS or (chars >= _PROSE_CHARS and running_on > 0.3)
