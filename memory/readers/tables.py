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
        return len(self.cells)

    @property
    def is_comment(self) -> bool:
        return self.cells.get(0, "").startswith("# ")


@dataclass(slots=True)
class _Table:
    above: list[_Row] = field(default_factory=list)
    head: list[_Row] = field(default_factory=list)
    headers: dict[int, str] = field(default_factory=dict)
    columns: set[int] = field(default_factory=set)
    is_certain: bool = False
    """Its header stands over values, so cannot be a row of the table before."""


def table_records(rows: Iterable[Cells], *, name: str | None, file: str) -> Iterator[Record]:
    """A record for each row, titled by its file, its sheet and its table."""
    for title, text in _lines(rows, headed=None, all_headers=False):
        yield Record(text=text, title=" › ".join(dict.fromkeys(filter(None, (file, name, title)))))


def table_blocks(rows: Iterable[Cells], *, headed: bool | None = None) -> Iterator[Block]:
    """A table inside a document. `headed` is whether it has a header, if its formatting tells."""
    last = ""
    for title, text in _lines(rows, headed=headed, all_headers=True):
        if title != last:
            yield Block(last := title)
        yield Block(text, alone=True)


def value_kind(cell: str) -> str | None:
    """What a cell holds, unless that is words."""
    found = _VALUE.fullmatch(cell) if len(cell) <= _NAME_CHARS else None
    return found.lastgroup if found else None


def _lines(
    grid: Iterable[Cells], *, headed: bool | None, all_headers: bool
) -> Iterator[tuple[str, str]]:
    """Each row's text, after the title of its table.

    A header with no rows is a line of its own. With `all_headers`, so are those of empty columns.
    """
    rows = _filled(grid)
    ahead = deque(islice(rows, _ROWS_AHEAD))

    def take() -> _Row:
        ahead.extend(islice(rows, 1))
        return ahead.popleft()

    while ahead:
        table, headed = _find_table(list(ahead), headed=headed), None
        title, notes = _title_and_notes([take() for _ in table.above])
        yield from ((title, note) for note in notes)
        head = [take().cells for _ in table.head]
        used: set[str] = set()
        while ahead and not ((head or used) and _begins_another(ahead, table)):
            # Printed reports repeat the header on each page.
            if (cells := take().cells) not in head:
                headers = [table.headers.get(column, "") for column in cells]
                used.update(headers)
                yield title, row_text(headers, list(cells.values()))
        unused = [name for name in dict.fromkeys(table.headers.values()) if name not in used]
        if unused and (all_headers or not used):
            yield title, row_text([], unused)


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


def _find_table(rows: Sequence[_Row], *, headed: bool | None = None) -> _Table:
    at = next((at for at in range(len(rows)) if _fills_the_width(rows, at)), 0)
    row, below = rows[at], _run(rows[at + 1 :])
    pros, cons = _header_signs(row, below)
    if headed is None:
        # Words over words are taken for a header, as most are, except in a plain list.
        headed = (pros > cons or (not cons and row.size > 1)) and not _is_form([row, *below])
    if not headed:
        # With no header to end them, only a blank row shows that the lines above are a title.
        is_title = row.after_gap and all(each.size == 1 for each in rows[:at])
        above = list(rows[:at]) if is_title else []
        return _Table(above, columns={column for each in (row, *below) for column in each.cells})
    head, headers = [row], _names(row)
    if at and not row.after_gap and _names_groups(rows[at - 1], row):
        at -= 1
        head.insert(0, rows[at])
        headers = _grouped(rows[at].cells, headers)
    return _Table(list(rows[:at]), head, headers, set(headers), is_certain=pros > 0 and not cons)


def _fills_the_width(rows: Sequence[_Row], at: int) -> bool:
    """Whether this row belongs to the table, unlike a title or a note above it."""
    row, below = rows[at], _run(rows[at + 1 :])
    usual = median_low([each.size for each in below] or [0])
    if row.size < 2 or usual < 2:
        # An item with a separator in it, far down a list, is no header.
        return row.size > 2 or (row.size == 2 and (at + usual < 2 or row.after_gap))
    pros, cons = _header_signs(below[0], below[1:])
    is_above_header = pros > 0 and not cons
    if row.is_comment and (is_above_header or below[0].is_comment or below[0].size != row.size):
        return False
    if is_above_header and below[0].size > row.size:
        return False
    return row.size * 2 > usual or (cons > 0 and _header_signs(row, below)[0] > 0)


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
    return pros, cons


def _is_form(rows: Sequence[_Row]) -> bool:
    """Labels down the side: they end in colons, or stand beside values of several kinds."""
    lines = [list(row.cells.values()) for row in rows]
    if all(line[0].endswith((":", "：")) for line in lines):
        return True
    kinds = {value_kind(line[-1]) for line in lines[1:]} - {"year"}
    return all(len(line) == 2 for line in lines) and len(kinds) > 2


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


def _begins_another(ahead: Sequence[_Row], table: _Table) -> bool:
    """A blank row may end a table, or be only a pause in it."""
    if not ahead[0].after_gap:
        return False
    found = _find_table(list(ahead))
    # A header further down, past other blank rows, has only titles above it.
    if not found.head or any(row.size > 1 and not row.is_comment for row in found.above):
        return False
    if found.is_certain:
        # In a table of one column, a word among the numbers is no new header.
        return found.head[-1].size > 1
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
