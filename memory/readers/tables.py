"""Finding the tables in a grid of cells, with their titles and headers.

Each choice looks only a few rows ahead, so a grid of any length streams.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile
from statistics import median_low
from typing import NamedTuple

from memory.readers.base import Record
from memory.readers.splitting import Block, row_text

Cells = Sequence[str | None]
"""A row. None stands where the cell to the left reaches over."""

_ROWS_AHEAD = 30
_TITLE_CHARS = 200
_NAME_CHARS = 300
_VALUES = {
    "date": r"\d{4}[-/.]\d\d?[-/.]\d\d?([ T].{4,24})?|\d\d?[-/.]\d\d?[-/.]\d{2,4}( .{4,12})?",
    "time": r"\d+:\d\d(:\d\d)?",
    "year": r"(19|20)\d\d",
    "number": r"[-+−(]?[$€£¥]?\s?[.,]?\d[\d.,'\s-]*(e[-+]?\d+)?[$€£¥%)]?",
    "truth": r"true|false",
    "address": r"https?://\S+|[^\s@]+@[\w.-]+",
}
_VALUE = re.compile("|".join(f"(?P<{kind}>{form})" for kind, form in _VALUES.items()), re.I)
_DIGITS = re.compile(r"\d+")


class _Row(NamedTuple):
    cells: dict[int, str]
    """The filled ones, by column."""
    given: Cells
    after_gap: bool

    @property
    def size(self) -> int:
        """A comment is one line, whatever separators it holds."""
        return 1 if (self.given[0] or "").startswith("# ") else len(self.cells)


@dataclass(slots=True)
class _Table:
    above: list[_Row] = field(default_factory=list)
    head: list[_Row] = field(default_factory=list)
    headers: dict[int, str] = field(default_factory=dict)
    columns: set[int] = field(default_factory=set)
    is_certain: bool = False
    """Its header stands over values, so cannot be a row of the table before."""


def table_records(rows: Iterable[Cells], *, name: str | None, file: str) -> Iterator[Record]:
    """A record for each row of a sheet. `file` is the title of rows that have no other."""
    for title, text in _lines(rows, headed=False):
        names = dict.fromkeys(filter(None, (file if name or not title else "", name, title)))
        yield Record(text=text, title=" › ".join(names))


def table_blocks(rows: Iterable[Cells], *, headed: bool = False) -> Iterator[Block]:
    """A table inside a document. `headed` when its author marked the first row as the header."""
    last = ""
    for title, text in _lines(rows, headed=headed):
        if title != last:
            yield Block(last := title)
        yield Block(text, alone=True)


def value_kind(cell: str) -> str | None:
    """What a cell holds, unless that is words."""
    found = _VALUE.fullmatch(cell) if len(cell) <= _NAME_CHARS else None
    return found.lastgroup if found else None


def _lines(grid: Iterable[Cells], *, headed: bool) -> Iterator[tuple[str, str]]:
    """Each row's text, after the title of its table."""
    rows = _filled(grid)
    ahead = deque(islice(rows, _ROWS_AHEAD))
    table: _Table | None = None
    title = ""
    while ahead:
        if table is None or ahead[0].after_gap:
            found = _find_table(list(ahead), headed=headed and table is None)
            if table is None or _is_another(found, table, ahead):
                table = found
                for _ in range(len(table.above) + len(table.head)):
                    ahead.popleft()
                ahead.extend(islice(rows, _ROWS_AHEAD - len(ahead)))
                title, notes = _title_and_notes(table.above)
                yield from ((title, note) for note in notes)
                yield from ((title, names) for names in _unused_headers(table, ahead))
                continue
        row = ahead.popleft()
        ahead.extend(islice(rows, 1))
        # Printed reports repeat the header on each page.
        if all(row.cells != each.cells for each in table.head):
            headers = [table.headers.get(column, "") for column in row.cells]
            yield title, row_text(headers, list(row.cells.values()))


def _filled(grid: Iterable[Cells]) -> Iterator[_Row]:
    after_gap = False
    for given in grid:
        cells = {at: text for at, cell in enumerate(given) if cell and (text := cell.strip())}
        if cells:
            yield _Row(cells, given, after_gap)
        after_gap = not cells


def _run(rows: Sequence[_Row]) -> list[_Row]:
    """The rows up to the next blank one."""
    return [*rows[:1], *takewhile(lambda row: not row.after_gap, rows[1:])]


def _find_table(rows: Sequence[_Row], *, headed: bool) -> _Table:
    at = next((at for at in range(len(rows)) if _fills_the_width(rows[at:])), 0)
    row, below = rows[at], _run(rows[at + 1 :])
    pros, cons = _header_signs(row, below)
    # Words over words are taken for a header, as most are, except in a plain list.
    if not (headed or pros > cons or (not cons and len(row.cells) > 1)):
        return _Table(columns={column for each in _run(rows) for column in each.cells})
    head, headers = [row], _names(row)
    if at and not row.after_gap and _names_groups(rows[at - 1], row):
        at -= 1
        head.insert(0, rows[at])
        headers = _grouped(rows[at].cells, headers)
    return _Table(list(rows[:at]), head, headers, set(headers), is_certain=pros > 0 and not cons)


def _fills_the_width(rows: Sequence[_Row]) -> bool:
    """Whether the first row belongs to the table, unlike a title or a note above it."""
    row, below = rows[0], _run(rows[1:])
    if row.size < 2 or not below:
        return row.size >= 2
    if below[0].size > row.size:
        pros, cons = _header_signs(below[0], below[1:])
        if pros and not cons:
            return False
    return row.size * 2 > median_low(each.size for each in below)


def _header_signs(row: _Row, below: Sequence[_Row]) -> tuple[int, int]:
    """How many cells speak for the row being a header, and how many against."""
    pros = cons = 0
    others = [each.cells for each in below if each.cells != row.cells]
    has_periods = sum(value_kind(cell) in ("year", "date") for cell in row.cells.values()) > 1
    for column, cell in row.cells.items():
        under = [cells[column] for cells in others if column in cells]
        kind, kinds = value_kind(cell), [value_kind(each) for each in under]
        if kind in ("year", "date") and has_periods and kinds and kind not in kinds:
            pros += 1
        elif kind or len(cell) > _NAME_CHARS:
            cons += 1
        elif sum(map(bool, kinds)) * 2 > len(kinds):
            pros += 1
        elif _DIGITS.sub("0", cell) in {_DIGITS.sub("0", each) for each in under}:
            cons += 1
        elif cell.endswith(":") and all(each.endswith(":") for each in under):
            cons += 1  # The labels of a form.
    return pros, cons


def _names(row: _Row) -> dict[int, str]:
    names = dict(row.cells)
    for column, cell in enumerate(row.given):
        if cell is None and column - 1 in names:
            names[column] = names[column - 1]
    return names


def _names_groups(upper: _Row, header: _Row) -> bool:
    """Names of groups are spread over their columns, while a note's cells stand side by side."""
    first, last = min(upper.cells), max(upper.cells)
    is_spread = last - first >= upper.size or first != min(header.cells)
    return upper.size > 1 and is_spread and last <= max(header.cells)


def _grouped(groups: dict[int, str], headers: dict[int, str]) -> dict[int, str]:
    group, names = "", {}
    for column in sorted(groups | headers):
        group = groups.get(column, group)
        names[column] = " ".join(dict.fromkeys((group, headers.get(column, "")))).strip()
    return names


def _is_another(found: _Table, table: _Table, ahead: Sequence[_Row]) -> bool:
    """Whether a new table begins after a blank row, which may also be a pause in the old one."""
    # A header further down, past other blank rows, has only titles above it.
    if not found.head or any(row.size > 1 for row in found.above):
        return False
    if found.is_certain:
        return True
    rows = _run(list(ahead)[len(found.above) :])
    is_narrower = len(rows) > 2 and all(set(row.cells) == found.columns for row in rows)
    is_wider = not found.columns <= table.columns
    return len(rows) > 1 and (is_wider or (is_narrower and bool(found.above)))


def _title_and_notes(rows: Sequence[_Row]) -> tuple[str, list[str]]:
    """What stands above a table. Lines too long for a title are kept by themselves."""
    title, notes = "", []
    for row in rows:
        line = " ".join(" ".join(row.cells.values()).removeprefix("# ").split())
        if len(title) + len(line) <= _TITLE_CHARS:
            title = f"{title} · {line}" if title else line
        else:
            notes.append(line)
    return title, notes


def _unused_headers(table: _Table, ahead: Sequence[_Row]) -> Iterator[str]:
    """The header itself, if no row of its own follows to carry its words."""
    rows = [row for row in ahead if all(row.cells != each.cells for each in table.head)]
    is_bare = not rows or (
        rows[0].after_gap and _is_another(_find_table(rows, headed=False), table, rows)
    )
    if table.head and is_bare:
        yield row_text([], list(dict.fromkeys(table.headers.values())))
