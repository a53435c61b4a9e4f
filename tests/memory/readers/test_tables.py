import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.readers.tables import table_blocks, table_records
from tests.support.office import quick

STOCK = "Plant,Pots/Fern,3/Moss,12"
ROWS = ["Plant: Fern; Pots: 3", "Plant: Moss; Pots: 12"]


def read(grid):
    rows = [line.split(",") for line in grid.split("/")]
    return list(table_records(rows, name="Stock", file="Shop"))


def texts(grid):
    return [record.text for record in read(grid)]


@pytest.mark.parametrize(
    "grid",
    [
        STOCK,
        f"//{STOCK}/,/,",
        f"Spring count/{STOCK}",
        f"Spring count,/By the door,/,/{STOCK}",
        f"# Exported today, at noon/{STOCK}",
        "Plant,Pots//Fern,3//Moss,12",
        ",Plant,,Pots,/,Fern,,3,/,Moss,,12,",
        "Plant,Pots/Fern,3/Plant,Pots/Moss,12",
        "Plant,Pots,Note/Fern,3/Moss,12,",
    ],
)
def test_layout_changes_no_text(grid):
    assert texts(grid) == ROWS


def test_what_stands_above_the_header_is_the_title():
    assert {each.title for each in read(f"Spring//Shed/{STOCK}")} == {
        "Shop › Stock › Spring · Shed"
    }


def test_a_long_note_above_the_header_is_kept_by_itself():
    note = "Counted by hand " * 20 + "twice"
    assert texts(f"{note}/{STOCK}") == [note, *ROWS]


@pytest.mark.parametrize(
    ("grid", "expected"),
    [
        ("Fern,3/Moss,12", ["Fern; 3", "Moss; 12"]),
        ("Fern,shade/Moss,shade", ["Fern; shade", "Moss; shade"]),
        ("Fern,bed-1/Moss,bed-22", ["Fern; bed-1", "Moss; bed-22"]),
        ("Spring//Fern,3/Moss,12", ["Fern; 3", "Moss; 12"]),
        ("Beds/Shed/1,2/Ivy//3,4", ["Beds", "Shed", "1; 2", "Ivy", "3; 4"]),
        ("Fern/Moss", ["Fern", "Moss"]),
        ("Fern/Moss/Ivy,wild/Rose", ["Fern", "Moss", "Ivy; wild", "Rose"]),
        ("# of pots,Plant/3,Fern", ["# of pots: 3; Plant: Fern"]),
        ("Pots/3//12", ["Pots: 3", "Pots: 12"]),
        ("Plant:,Fern/Light:,shade", ["Plant:; Fern", "Light:; shade"]),
        ("A,Fern/B,3/C,2024-01-02/D,shade", ["A; Fern", "B; 3", "C; 2024-01-02", "D; shade"]),
        ("Plant,Pots", ["Plant; Pots"]),
        ("Plant,Light/Fern,shade", ["Plant: Fern; Light: shade"]),
        ("Plant,2023,2024/Fern,3,4", ["Plant: Fern; 2023: 3; 2024: 4"]),
        (",Pots,Pots/Fern,3,4,spare", ["Fern; Pots: 3; Pots: 4; spare"]),
        (
            "Plant,May,,June,/,In,Out,In,Out/Fern,1,2,3,4",
            ["Plant: Fern; May In: 1; May Out: 2; June In: 3; June Out: 4"],
        ),
    ],
)
def test_headers_are_told_from_data(grid, expected):
    assert texts(grid) == expected


def test_each_table_on_a_sheet_has_its_own_header_and_title():
    found = read(f"{STOCK}//Tools/Tool,Price/Spade,9.5//Who,Day,Job/Ann,Monday,water")
    assert [(each.title, each.text) for each in found[2:]] == [
        ("Shop › Stock › Tools", "Tool: Spade; Price: 9.5"),
        ("Shop › Stock", "Who: Ann; Day: Monday; Job: water"),
    ]


def test_a_blank_row_among_words_begins_no_table():
    assert texts("Plant,Light/Fern,shade//Moss,dark/Rose,sun")[1] == "Plant: Moss; Light: dark"


def test_rows_stream():
    rows = ([f"Pot {n}", str(n)] for n in range(10**9))
    assert next(table_records(rows, name=None, file="Shop")).text == "Pot 0; 0"


@quick
@given(st.lists(st.lists(st.sampled_from(["", "word", "1", "2020", None]), max_size=5)))
def test_a_table_in_a_document_loses_no_cell(grid):
    rows = [
        [
            f"{cell}{chr(0x4E00 + y * 5 + x)}" if cell == "word" else cell
            for x, cell in enumerate(row)
        ]
        for y, row in enumerate(grid)
    ]
    text = " ".join(block.text for block in table_blocks(rows))
    assert all(cell in text for row in rows for cell in row if cell)
