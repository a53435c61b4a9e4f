from datetime import date, datetime, time, timedelta
from io import BytesIO
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xlsxwriter import Workbook

from memory.readers.base import Unreadable
from tests.support.office import quick, read_or_refused, records, texts, words

STOCK = [["Plant", "Pots"], ["Fern", 3], ["Moss", 12]]
ROWS = ["Plant: Fern; Pots: 3", "Plant: Moss; Pots: 12"]


def workbook(rows=STOCK, more=lambda book, sheet: None, *, top=0, left=0):
    with Workbook(file := BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("Stock")
        for number, row in enumerate(rows):
            sheet.write_row(top + number, left, row)
        more(book, sheet)
    return file.getvalue()


def test_each_row_is_a_record_titled_by_its_sheet(tmp_path):
    def more(book, sheet):
        book.add_worksheet("Empty")
        old = book.add_worksheet("Old")
        old.write("B2", "Sold out")
        old.hide()

    found = records(tmp_path, workbook(more=more))
    assert [(each.title, each.text, each.metadata) for each in found] == [
        *(("Plan › Stock", row, {}) for row in ROWS),
        ("Plan › Old", "Sold out", {"hidden": True}),
    ]


@pytest.mark.parametrize(
    ("value", "form", "shown"),
    [
        (date(2024, 2, 29), "dd/mm/yy", "2024-02-29"),
        (datetime.fromisoformat("2024-02-29T10:30"), "dd/mm/yy hh:mm", "2024-02-29T10:30:00"),
        (time(9, 5), "hh:mm", "09:05:00"),
        (timedelta(hours=30), "[h]:mm", "30:00:00"),
        (4006381333931, "0", "4006381333931"),
        (0.1 + 0.2, "0.00", "0.3"),
        (0, "0", "0"),
        (False, "General", "FALSE"),
    ],
)
def test_values_read_as_people_write_them(tmp_path, value, form, shown):
    def more(book, sheet):
        sheet.write("A1", value, book.add_format({"num_format": form}))

    assert texts(tmp_path, workbook([], more)) == [shown]


def test_a_formula_gives_its_last_value(tmp_path):
    data = workbook(more=lambda book, sheet: sheet.write_formula("B4", "=SUM(B2:B3)", None, 15))
    assert texts(tmp_path, data) == [*ROWS, "Pots: 15"]


def test_a_cell_merged_down_is_in_each_row(tmp_path):
    data = workbook(more=lambda book, sheet: sheet.merge_range("C5:C6", "Fern"), top=3, left=2)
    assert texts(tmp_path, data) == ["Plant: Fern; Pots: 3", "Plant: Fern; Pots: 12"]


def test_a_far_off_cell_is_read_without_the_space_before_it(tmp_path):
    data = workbook(more=lambda book, sheet: sheet.write("XFD1048576", "Stray"))
    assert texts(tmp_path, data) == [*ROWS, "Stray"]


def test_cells_scattered_too_widely_are_refused(tmp_path):
    data = workbook(more=lambda book, sheet: [sheet.write(n, n, 1) for n in range(6000)])
    with pytest.raises(Unreadable, match="spans too many cells"):
        records(tmp_path, data)


def test_an_opendocument_sheet_gives_the_same_rows(tmp_path):
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = [f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in STOCK]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with ZipFile(file := BytesIO(), "w") as package:
        package.writestr("mimetype", kind)
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Stock">{"".join(rows)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert texts(tmp_path, file.getvalue()) == ROWS


def test_a_cut_off_workbook_is_refused(tmp_path):
    with pytest.raises(Unreadable, match="cut off"):
        records(tmp_path, workbook()[:-200])


@quick
@given(st.lists(words, min_size=1, max_size=9), st.integers(0, 10**6), st.integers(0, 16_000))
def test_rows_are_the_same_wherever_the_table_stands(tmp_path, names, top, left):
    rows = [["Plant", "Pots"], *([name, n] for n, name in enumerate(names))]
    expected = [f"Plant: {name}; Pots: {n}" for name, n in rows[1:]]
    assert texts(tmp_path, workbook(rows, top=top, left=left)) == expected


@quick
@given(st.integers(0, 10**4), st.binary(min_size=1, max_size=9))
def test_a_damaged_sheet_is_read_or_refused(tmp_path, at, junk):
    assert read_or_refused(tmp_path, workbook(), "xl/worksheets/sheet1.xml", at, junk)
