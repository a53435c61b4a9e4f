"""CSV and its kin, with commas, semicolons, tabs or pipes between the cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from memory.readers.base import Document, Reading, Record, Unreadable
from memory.readers.decoding import open_text, share_read
from memory.readers.tables import table_records, value_kind

# On a tie the first wins: commas are the likeliest to stand inside cells.
_SEPARATORS = "\t;|,"
_HEAD_CHARS = 64 * 1024
_SAMPLE_ROWS = 200
_LINES_ABOVE = 10
_NAME_WORDS = 4
_CELL_CHARS = 32 * 1024 * 1024
_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\r?$', re.I | re.M)
_OTHER_FORMAT = re.compile(
    r"""^\s*(?:
        \|?\ *:?-{3,}:?\ *\|[-:|\ ]*$ | ```  # Markdown's tables and code
        | \{\s*" | \[\s*[\[{"]  # JSON
        | .{0,24}\d\d:\d\d:\d\d(?: ,\d{3}[\ \]] | \S*\ [-|\ \[]*(?:DEBUG|INFO|WARN|ERROR) )  # logs
    )""",
    re.M | re.X,
)
_PROSE = re.compile(r"^(?:[-*+>]|\d+\.) |[^\W\d]{2}[.!?。]$")

csv.field_size_limit(_CELL_CHARS)


def read(document: Document, reading: Reading) -> Iterator[Record]:
    def counted(lines: Iterable[str]) -> Iterator[str]:
        for number, line in enumerate(lines):
            if number % _SAMPLE_ROWS == 0:
                reading.progress(document, share_read(text, document))
            yield line

    with open_text(document) as text:
        head = text.readlines(_HEAD_CHARS)
        hint = _HINT.match(head[0]) if head else None
        if hint:
            head[0] = "\n"
        separator = hint[1] if hint else _separator(head)
        rows = _rows(counted(chain(head, text)), separator)
        yield from table_records(rows, name=None, file=document.stem)


def looks_delimited(head: str) -> bool:
    """Whether text that begins so is a table, unlike prose, Markdown or a log."""
    if _HINT.match(head):
        return True
    lines = [line + "\n" for line in re.split(r"\r\n?|\n", head[:_HEAD_CHARS])]
    separator = _separator(lines)
    rows = _sample(lines, separator, keep_spaces=True)
    width = _usual_width(rows)
    start = next((at for at, row in enumerate(rows) if len(row) >= width), 0)
    above, rows = rows[:start], rows[start:]
    if width < 2 or len(rows) < 2 or start > min(_LINES_ABOVE, 2 * len(rows)):
        return False
    if any(_OTHER_FORMAT.match(separator.join(row)) for row in above + rows[:3]):
        return False
    # Indented text and lines that end in a comma have separators too, but one cell.
    if max(map(_filled_count, rows[:3])) < 2:
        return False
    even = sum(len(row) == width for row in rows) / len(rows)
    later = [cell for row in rows for cell in row[1:] if cell.strip()]
    first = [cell.strip() for cell in rows[0]]
    are_names = all(len(cell.split()) <= _NAME_WORDS and not _PROSE.search(cell) for cell in first)
    if sum(cell.startswith(" ") for cell in later) * 2 > len(later):
        # Sentences have a space after each comma, so a table written that way must be plain.
        has_values = any(value_kind(cell.strip()) for row in rows for cell in row)
        return are_names and even >= 0.8 and (width > 2 or has_values)
    if are_names:
        return sum(len(row) > 1 for row in rows) / len(rows) > 0.6 and (even > 0.5 or width > 2)
    return even >= 0.8 and (width > 2 or len(rows) > 2 or not first[-1].endswith("."))


def _filled_count(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _separator(lines: list[str]) -> str:
    """The one that cuts the most lines, and cuts them most evenly."""

    def fit(separator: str) -> float:
        rows = _sample(lines, separator)
        width = _usual_width(rows)
        cut = sum((len(row) > 1) + (len(row) == width > 1) for row in rows)
        return cut / (len(rows) or 1)

    fits = {separator: fit(separator) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] else ","


def _sample(lines: list[str], separator: str, *, keep_spaces: bool = False) -> list[list[str]]:
    rows: list[list[str]] = []
    spaced = not keep_spaces or any(f'{separator} "' in line for line in lines[:_LINES_ABOVE])
    with suppress(csv.Error):
        parsed = csv.reader(lines, delimiter=separator, skipinitialspace=spaced)
        rows.extend(islice(filter(_filled_count, parsed), _SAMPLE_ROWS))
    return rows


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    held: list[str] = []

    def holding() -> Iterator[str]:
        for line in lines:
            held.append(line)
            yield line
        held.append("")

    # Unless strict, the parser takes the rest of the file for one cell and says nothing.
    parser = csv.reader(holding(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        held.clear()
        line = parser.line_num + 1
        try:
            yield next(parser)
        except StopIteration:
            return
        except csv.Error:
            if len(held) > 1:
                raise Unreadable(
                    f"a quote opened on line {line:,} is not closed, or the file is cut off. "
                    'Close it, and write a quote inside a cell as "".'
                ) from None
            yield _loose_row(held[0], separator, line)


def _loose_row(text: str, separator: str, line: int) -> list[str]:
    """A line whose quotes do not follow the rules, as many programs write them."""
    if separator == "\t":
        return text.split(separator)
    escape = "\\" if '\\"' in text else None
    try:
        return next(
            csv.reader([text], delimiter=separator, skipinitialspace=True, escapechar=escape)
        )
    except csv.Error:
        raise Unreadable(
            f"a cell on line {line:,} is longer than {_CELL_CHARS // 1024**2} MB. Shorten it."
        ) from None
