"""Workbooks (xlsx, xlsb, xls, ods): a record for each row, with the values last calculated."""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import product
from pathlib import Path
from string import ascii_uppercase
from zipfile import ZIP_DEFLATED, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from memory.readers.base import Document, Reading, Record, Unreadable
from memory.readers.tables import Cells, table_records
from memory.readers.unpacking import open_zip

# calamine holds the whole rectangle around a sheet's cells, at 32 bytes for each, empty or not.
_MOST_CELLS = 30_000_000
_ROOMY_CELLS = 5_000_000
_CHUNK_BYTES = 1024 * 1024
_COLUMNS = [
    "".join(name).encode() for n in (1, 2, 3) for name in product(ascii_uppercase, repeat=n)
]
_SHEET = re.compile(r"worksheets/[^/]+\.xml$", re.I)
_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?r=["']([A-Z]{1,3})(\d{1,7})["'][^<>]*(?<!/)>""")
_PLACE = re.compile(rb"""(<(?:\w+:)?c\s(?:[^<>]*?\s)?r=["'])([A-Z]{1,3})(\d{1,7})""")
_OLD_PLACES = re.compile(rb"<(?:\w+:)?(?:mergeCell|dimension)\s[^<>]*/>")
_SPARSE = "a sheet spans too many cells. Delete those far from its table, or save it as CSV."


def read(document: Document, reading: Reading) -> Iterator[Record]:
    with document.path.open("rb") as file:
        is_zip = file.read(2) == b"PK"
    path = _closed_up(document, reading) if is_zip else document.path
    try:
        # Given a path, calamine goes by its extension.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            for done, each in enumerate(sheets):
                sheet = book.get_sheet_by_name(each.name)
                records = table_records(_rows(sheet), name=each.name, file=document.stem)
                for row, record in enumerate(records):
                    reading.progress(document, (done + row / sheet.height) / len(sheets))
                    if each.visible != SheetVisibleEnum.Visible:
                        record.metadata["hidden"] = True
                    yield record
    except PasswordError:
        raise Unreadable("it is locked with a password. Save a copy without one.") from None
    except BaseException as error:
        # A panic in calamine has a class that cannot be imported, and is no `Exception`.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        if "limit exceeded" in str(error):
            raise Unreadable(_SPARSE) from None
        raise Unreadable(
            "it is damaged, cut off or locked with a password. Open it and save a new copy."
        ) from error


def _rows(sheet: CalamineSheet) -> Iterator[Cells]:
    """A cell merged down several rows is given in each of them that holds anything else."""
    if sheet.start is None or sheet.end is None:
        return
    merges: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        merges.setdefault(top, []).append((left - sheet.start[1], bottom))
    reaching: dict[int, tuple[int, str]] = {}
    # Rows come from the top of the sheet, but only from the first column in use.
    for number, values in enumerate(sheet.iter_rows()):
        cells = [value if isinstance(value, str) else _shown(value) for value in values]
        reaching = {column: held for column, held in reaching.items() if held[0] >= number}
        for column, (_, text) in reaching.items() if any(cells) else ():
            cells[column] = text
        for column, bottom in merges.get(number, ()):
            if 0 <= column < len(cells):
                reaching[column] = bottom, cells[column]
        yield cells


def _shown(value: object) -> str:
    match value:
        case bool():
            return str(value).upper()
        case float():
            # Excel shows 15 digits, which hides the error of binary fractions.
            return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case datetime() | time():
            return value.isoformat(timespec="seconds")
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _closed_up(document: Document, reading: Reading) -> Path:
    """The workbook, or a copy without the empty stretches that lead to far-off cells."""
    with open_zip(document, reading) as package:

        def chunks(name: str) -> Iterator[bytes]:
            """Cut between tags."""
            with package.open(name) as part:
                rest = b""
                while data := part.read(_CHUNK_BYTES):
                    reading.progress(document, 0)
                    whole, end, after = data.rpartition(b">")
                    yield rest + whole + end if end else b""
                    rest = after if end else rest + data
                yield rest

        names = dict.fromkeys(package.namelist())
        moves = {name: _moves(chunks(name)) for name in names if _SHEET.search(name)}
        if not any(moves.values()):
            return document.path
        path = reading.new_path()
        with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as copy:
            for name in (name for name in names if name.endswith((".xml", ".rels"))):
                with copy.open(name, "w", force_zip64=True) as part:
                    for chunk in chunks(name):
                        part.write(_moved(chunk, moves[name]) if moves.get(name) else chunk)
        return path


def _moves(chunks: Iterator[bytes]) -> dict[bytes, bytes]:
    """New names for a sheet's columns and rows, if it needs them. One blank row marks each gap."""
    letters: set[bytes] = set()
    numbers: set[int] = set()
    for chunk in chunks:
        places = _CELL.findall(chunk)
        letters.update(column for column, _ in places)
        numbers.update(int(row) for _, row in places)
    columns = sorted(letters, key=lambda name: (len(name), name))
    area = (_COLUMNS.index(columns[-1]) + 1) * max(numbers) if columns else 0
    if area < _ROOMY_CELLS:
        return {}
    moves, height = dict(zip(columns, _COLUMNS, strict=False)), 0
    for number in sorted(numbers):
        height += 1 if number - 1 in numbers or not height else 2
        moves[b"%d" % number] = b"%d" % height
    if height * len(columns) > _MOST_CELLS:
        raise Unreadable(_SPARSE)
    return moves if height * len(columns) * 2 < area else {}


def _moved(chunk: bytes, moves: dict[bytes, bytes]) -> bytes:
    def move(place: re.Match[bytes]) -> bytes:
        return place[1] + moves.get(place[2], place[2]) + moves.get(place[3], place[3])

    return _PLACE.sub(move, _OLD_PLACES.sub(b"", chunk))
