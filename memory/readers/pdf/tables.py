"""Tables: found by their grid if they have one, otherwise by how their text lines up."""

import re
from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from memory.readers.pdf.columns import Rows
from memory.readers.pdf.pages import SLACK, Line, Page, Rule, rows_of

Span = tuple[float, float]
Cells = dict[int, list[Line]]
"""A row's lines, by column."""
Headed = tuple[list[str], list[str]]
"""The headers that apply to a row, and its cells."""

_NUMBER = re.compile(r"\W*\d[\W\d]*")
_YEAR = re.compile(r"(19|20)\d\d")
_LONGEST_CELL = 30
"""Lines. A box that holds more is a frame around the page's text."""
# From one baseline to the next, in sizes of the type.
_WRAPPED = 1.45
_FARTHEST_ROW = 3.5


@dataclass(slots=True)
class Table:
    columns: list[Span]
    rows: list[Cells]
    is_set_off: bool
    """A rule stands under its first row, and not under every row."""

    def read(
        self, join: Callable[[list[str]], str], before: "Headers | None"
    ) -> tuple["Headers", list[Headed]]:
        """Its headers, and each row after those that apply to it.

        `before` holds the headers of a table that it may continue.
        """
        width = range(len(self.columns))
        rows = [[join([n.text for n in row.get(i, [])]) for i in width] for row in self.rows]
        bold = [all(n.bold for cell in row.values() for n in cell) for row in self.rows]
        start = next((i for i, row in enumerate(self.rows) if len(row) > 1), 0)
        captions, rows, bold = rows[:start], rows[start:], bold[start:]
        stands_out = (bold[0] and not all(bold)) or (self.is_set_off and not start)
        digits = [any(_NUMBER.fullmatch(cell) for cell in row) for row in rows]
        is_clear = stands_out or (not digits[0] and any(digits[1:3]))
        is_wordy = all(_YEAR.fullmatch(c) or not _NUMBER.fullmatch(c) for c in rows[0])
        names = before.over(self.columns) if before and not is_clear else []
        is_own = not names
        if names:
            rows = rows[names == rows[0] :]
        elif rows[1:] and (is_clear or (is_wordy and len(width) > 2 and not _are_pairs(self.rows))):
            names, *rows = rows
            if rows[1:] and not digits[1] and not all(names[1:]) and _completes(names, rows[0]):
                names = _stacked(names, rows.pop(0))
        headed: list[Headed] = [([], row) for row in captions] + [(names, row) for row in rows]
        # A header with nothing under it would otherwise be lost.
        unused = [name for i, name in enumerate(names) if not any(row[i] for row in rows)]
        return Headers(names, self.columns), headed + [([], unused)] * (is_own and bool(unused))


@dataclass(slots=True)
class Headers:
    names: list[str]
    columns: list[Span]

    def over(self, columns: list[Span]) -> list[str]:
        """The names for the columns of a later table, if they stand where these do."""
        if len(columns) == len(self.names):
            return self.names
        under = [_touched(self.columns, *column) for column in columns]
        if self.names and all(len(each) == 1 for each in under) and len(set(under)) == len(under):
            return [self.names[each[0]] for each in under]
        return []


def ruled_tables(lines: list[Line], page: Page) -> tuple[list[Line], dict[Line, Table]]:
    """The page's lines, with one empty line as wide as each grid in place of the grid's own."""
    tables = {}
    for across, down in _grids(page):
        left, right = min(r.start for r in across), max(r.stop for r in across)
        top, bottom = min(r.start for r in down), max(r.stop for r in down)
        inside = {n for n in lines if top < n.y < bottom and left - SLACK < n.left < right}
        down = [rule for rule in down if left + 2 * SLACK < rule.at < right - 2 * SLACK]
        walls = sorted({rule.at for rule in down})
        rows = []
        for row in rows_of(line for line in lines if line in inside):
            cells: Cells = {}
            for line in row:
                here = [r.at for r in down if r.start < line.y < r.stop + SLACK]
                wall = max((x for x in here if x < line.left + SLACK), default=left)
                cells.setdefault(bisect(walls, wall), []).append(line)
            rows.append(cells)
        if not walls or not rows or any(not line.text for line in inside):
            continue
        table = _table(list(pairwise([left, *walls, right])), rows, across, is_ruled=True)
        longest = max(len({n.y for n in cell}) for row in table.rows for cell in row.values())
        if longest <= _LONGEST_CELL and any(len(row) > 1 for row in table.rows):
            first = min(inside, key=lambda line: line.drawn)
            mark = first._replace(text="", left=left, right=right, y=_y(rows[0]))
            lines = [line for line in lines if line not in inside] + [mark]
            tables[mark] = table
    return lines, tables


def aligned_tables(rows: Rows, across: list[Rule]) -> Iterator[list[Line] | Table]:
    """The rows of a region, with a table in place of each run that lines up in columns."""
    start, has_prose = 0, not all(line.mono for row in rows for line in row)
    while start < len(rows):
        run = _aligned(rows, start)
        split = [row for row in run if len(row) > 1]
        columns = _columns(run)
        if len(split) < (2 if len(columns) > 2 else 3) or _only_lines_up(run, has_prose=has_prose):
            yield rows[start]
            start += 1
            continue
        placed: list[Cells] = [{} for _ in run]
        for row, cells in zip(run, placed, strict=True):
            for line in row:
                cells.setdefault(_touched(columns, line.left, line.right)[0], []).append(line)
        yield _table(columns, placed, across, is_ruled=False)
        start += len(run)


def _only_lines_up(run: Rows, *, has_prose: bool) -> bool:
    """Formulas, a list of contents, or a program between paragraphs."""
    marked = sum(any("=" in line.text or "…" in line.text for line in row) for row in run)
    return marked > len(run) / 3 or (has_prose and all(n.mono for row in run for n in row))


def _grids(page: Page) -> list[tuple[list[Rule], list[Rule]]]:
    """Sets of rules that touch one another."""
    grids: list[tuple[set[Rule], list[Rule]]] = []
    for rule in page.down:
        met = {
            other
            for other in page.across
            if rule.start - SLACK <= other.at <= rule.stop + SLACK
            and other.start - SLACK <= rule.at <= other.stop + SLACK
        }
        joined = [grid for grid in grids if grid[0] & met]
        grids = [grid for grid in grids if not grid[0] & met]
        down = [rule, *(each for grid in joined for each in grid[1])]
        grids.append((met.union(*(grid[0] for grid in joined)), down))
    return [(sorted(across), down) for across, down in grids if len(across) > 1]


def _aligned(rows: Rows, start: int) -> Rows:
    run = [rows[start]]
    columns = _spans(run[0])
    for row in rows[start + 1 :] if len(columns) > 1 else ():
        above, first = run[-1][0], row[0]
        step = first.y - above.y
        if step > _FARTHEST_ROW * above.size or first.size > run[0][0].size + 1 or not first.text:
            break
        wider = _spans([*row, *(Line("", *column, 0, 0) for column in columns)])
        if len({_touched(wider, *column) for column in columns}) < len(columns):
            break
        # Near the top, two cells under one mean that the row above spans the real columns.
        if len(run) < 3 and len({_touched(wider, n.left, n.right) for n in row}) < len(row):
            break
        steps = [b[0].y - a[0].y for a, b in pairwise(run[-8:])]
        is_header = all(n.bold for n in row) and not all(n.bold for n in run[-1])
        if steps[1:] and step > 1.3 * max(steps) and (len(row) == 1 or is_header):
            break
        run.append(row)
        columns = wider
    # What follows in the first column alone is the text under the table.
    while run[1:] and len(run[-1]) == 1 and run[-1][0].left < columns[0][1]:
        run.pop()
    return run


def _columns(run: Rows) -> list[Span]:
    """A centred header may miss the short cells under it, which are set to one side."""
    body = [line for row in run[1:] for line in row]
    columns = _spans([*run[0], *body])
    headed, filled = (
        {_touched(columns, n.left, n.right)[0] for n in lines} for lines in (run[0], body)
    )
    bridges = []
    for index in sorted(headed - filled):
        if bare := sorted({index - 1, index + 1} & (filled - headed)):
            headed.add(bare[0])
            left, right = sorted((columns[index][0], columns[bare[0]][0]))
            bridges.append(Line("", left, right, 0, 0))
    return _spans([*run[0], *body, *bridges])


def _spans(lines: list[Line]) -> list[Span]:
    spans: list[Span] = []
    for left, right in sorted((line.left, line.right) for line in lines):
        if spans and left < spans[-1][1] + SLACK:
            spans[-1] = (spans[-1][0], max(right, spans[-1][1]))
        else:
            spans.append((left, right))
    return spans


def _touched(columns: list[Span], left: float, right: float) -> tuple[int, ...]:
    return tuple(i for i, (start, stop) in enumerate(columns) if left <= stop and right >= start)


def _table(columns: list[Span], rows: list[Cells], across: list[Rule], *, is_ruled: bool) -> Table:
    """Join the lines of cells that wrap."""
    left, right = columns[0][0], columns[-1][1]
    rules = sorted(
        r.at for r in across if min(r.stop, right) - max(r.start, left) > (right - left) / 3
    )
    bands: dict[int, list[Cells]] = {}
    for row in rows:
        bands.setdefault(bisect(rules, _y(row) - SLACK), []).append(row)
    steps = [_y(b) - _y(a) for a, b in pairwise(rows)]
    joined: list[Cells] = []
    is_set_off = False
    for number, band in enumerate(bands.values()):
        # Rules part the rows, unless they only set off the header and the totals.
        entries = sum(0 in row and _has_number(row) for row in band)
        is_header = number == 0 and len(bands) > 1 and len(band) <= 3
        is_full = sum(len(row) == len(columns) for row in band) > 3
        is_one = entries < 2 and (is_header or len(bands) > 3 or (is_ruled and not is_full))
        for above, row in zip([None, *band], band, strict=False):
            if above and (is_one or _wraps(row, above, joined[-1], median(steps))):
                for column, lines in row.items():
                    joined[-1].setdefault(column, []).extend(lines)
            else:
                joined.append({column: [*lines] for column, lines in row.items()})
        is_set_off = is_set_off or (is_header and len(joined) == 1)
    if is_ruled:
        _share_tall_cells(joined, columns, across)
    used = sorted({column for row in joined for column in row})
    kept = [{used.index(column): lines for column, lines in row.items()} for row in joined]
    return Table(
        [columns[column] for column in used], kept, is_set_off and len(kept) > len(bands) + 1
    )


def _share_tall_cells(rows: list[Cells], columns: list[Span], across: list[Rule]) -> None:
    """Where the rule between two rows stops short of a cell, the cell belongs to both."""
    pairs = [
        (above, row, [rule for rule in across if _y(above) < rule.at < _y(row)])
        for above, row in pairwise(rows)
    ]
    for above, row, rules in [*pairs, *reversed(pairs)]:
        for column in above.keys() ^ row.keys() if rules else ():
            if not any(rule.start < sum(columns[column]) / 2 < rule.stop for rule in rules):
                above[column] = row[column] = above.get(column) or row[column]


def _wraps(row: Cells, above: Cells, entry: Cells, usual_step: float) -> bool:
    lines = [cell[0] for cell in row.values()]
    step = _y(row) - _y(above)
    if step < 0.9 * lines[0].size:
        return True  # Cells of unlike height, each centred on the row.
    if step > _WRAPPED * lines[0].size or _has_number(row) or not row.keys() < entry.keys():
        return False
    return 0 not in row or step < 0.85 * usual_step or all(n.text[0].islower() for n in lines)


def _y(row: Cells) -> float:
    return next(iter(row.values()))[0].y


def _has_number(row: Cells) -> bool:
    return any(_NUMBER.fullmatch(cell[0].text) for column, cell in row.items() if column)


def _are_pairs(rows: list[Cells]) -> bool:
    """Labels, each with its value beside it."""
    return any(cell[-1].text.endswith(":") for cell in rows[0].values())


def _completes(names: list[str], row: list[str]) -> bool:
    return all(name or cell for name, cell in zip(names, row, strict=True))


def _stacked(upper: list[str], lower: list[str]) -> list[str]:
    """A header in two rows, where a cell of the upper one spans those to its right."""
    names, spanning = [], ""
    for above, below in zip(upper, lower, strict=True):
        spanning = above or spanning
        names.append(below if spanning == below else f"{spanning} {below}".strip())
    return names
