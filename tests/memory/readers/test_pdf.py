import re
from textwrap import wrap

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.readers import ocr, pdf
from memory.readers.base import Document, Reading, Unreadable

PROSE = " ".join(f"The fern in bed {n} was watered before the sun came up." for n in range(12))
STOCK = [
    ["Plant", "Bed", "Height", "Note"],
    ["Bracken", "North", "120", "spreads"],
    ["Hart's tongue", "", "45", ""],
    ["Maidenhair", "East", "30", "needs shade"],
    ["Royal fern", "Pond", "160", ""],
]
ROWS = [
    "Plant: Bracken; Bed: North; Height: 120; Note: spreads",
    "Plant: Hart's tongue; Height: 45",
    "Plant: Maidenhair; Bed: East; Height: 30; Note: needs shade",
    "Plant: Royal fern; Bed: Pond; Height: 160",
]
needs_tesseract = pytest.mark.skipif(not ocr.available(), reason="Tesseract is not installed")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pdf")

    def read(file, warnings=None):
        (folder / "file").write_bytes(file if isinstance(file, bytes) else file.tobytes())
        reading = Reading(folder, warnings=[] if warnings is None else warnings)
        return list(pdf.read(Document(folder / "file", "notes.pdf"), reading))

    return read


@pytest.fixture
def file():
    return pymupdf.open()


@pytest.fixture
def no_tesseract(monkeypatch):
    monkeypatch.setenv("PATH", "")


def write(page, lines, x=72, y=150, size=10, font="helv"):
    page.insert_text((x, y), lines, fontsize=size, fontname=font, lineheight=1.2)


def table(page, rows, *, y=200, rules="none", width=110, step=20):
    right, bottom = 70 + width * len(rows[0]), y + step * len(rows)
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            write(page, cell, 72 + width * c, y + 12 + step * r)
    across = {"none": [], "booktabs": [y, y + step, bottom], "grid": range(y, bottom + 1, step)}
    for at in across[rules]:
        page.draw_line((70, at), (right, at))
    for at in range(70, right + 1, width) if rules == "grid" else ():
        page.draw_line((at, y), (at, bottom))


def scan(file, text):
    write(paper := pymupdf.open().new_page(width=400, height=120), text, 20, 60, size=14)
    page = file.new_page(width=400, height=120)
    page.insert_image(page.rect, pixmap=paper.get_pixmap(dpi=200))
    return page


def texts(records):
    return [record.text for record in records]


def flat(records):
    return " ".join(" ".join(texts(records)).split())


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("order", ["by column", "by row", "backwards"])
def test_columns_are_read_in_turn_between_full_width_text(read, file, count, order):
    top = (
        "This opening line runs across the whole width of the page, over every one of its columns."
    )
    lines = wrap(PROSE, 84 // count)
    each = -(-len(lines) // count)
    placed = [(72 + n // each * 460 / count, 170 + n % each * 12, t) for n, t in enumerate(lines)]
    keys = {"by column": lambda p: p[0], "by row": lambda p: p[1], "backwards": lambda p: -p[0]}
    write(page := file.new_page(), top)
    for x, y, text in sorted(placed, key=keys[order]):
        write(page, text, x, y)
    write(page, top, y=400)
    assert flat(read(file)) == f"{top} {PROSE} {top}"


def test_a_full_width_table_above_columns_stays_whole(read, file):
    table(page := file.new_page(), STOCK, y=120)
    write(page, wrap(PROSE, 40)[:9], y=260)
    write(page, wrap(PROSE, 40)[9:], 292, 260)
    records = read(file)
    assert (texts(records[:4]), flat(records[4:])) == (ROWS, PROSE)


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        (["the water was evapo-", "rating"], "the water was evaporating"),
        (["the well-", "known fern"], "the well-known fern"),
        (["the Anglo-", "Saxon name"], "the Anglo-Saxon name"),
        (["the years 1990-", "1995"], "the years 1990-1995"),
        (["the pre-", "and post-war beds"], "the pre- and post-war beds"),
        (["a co-op and the co-", "op"], "a co-op and the co-op"),
        (["die Gewächs-", "häuser"], "die Gewächshäuser"),
    ],
)
def test_broken_words_are_joined_and_real_hyphens_kept(read, file, lines, joined):
    write(file.new_page(), lines)
    assert texts(read(file)) == [joined]


def test_ligatures_are_spelled_out(read, file):
    file.new_page().insert_htmlbox((72, 150, 500, 300), "The ﬁrst ﬂoor office")
    assert texts(read(file)) == ["The first floor office"]


def test_a_dropped_capital_begins_its_word(read, file):
    write(page := file.new_page(), "F", y=162, size=30)
    write(page, ["erns have no flowers and", "no seeds."], x=92)
    assert texts(read(file)) == ["Ferns have no flowers and no seeds."]


def test_a_number_before_a_heading_is_not_taken_for_the_pages(read, file):
    write(page := file.new_page(), "1", y=60, font="hebo")
    write(page, "Scope", 92, 60, font="hebo")
    write(page, "This covers the north beds.")
    assert read(file)[0].title == "notes › 1 Scope"


def test_headings_are_known_by_size_weight_or_the_outline(read, file):
    write(page := file.new_page(), "Ferns", size=20)
    write(page, "Watering", y=190, font="hebo")
    write(page, "Water them in the morning.", y=202)
    write(page := file.new_page(), ["Feeding", "Feed them in spring, and never in winter."])
    file.set_toc([[1, "Feeding", 2]])
    assert [(r.title, r.page) for r in read(file)] == [
        ("notes › Ferns › Watering", 1),
        ("notes › Ferns › Feeding", 2),
    ]


def test_running_headers_footers_and_page_numbers_are_dropped(read, file):
    for number in range(3):
        write(page := file.new_page(), "Garden report", y=40)
        write(page, f"Bed {number} was dug.")
        write(page, f"Draft, sheet {number + 7}", y=790)
        write(page, f"- {number + 7} -", 290, 802)
    assert [(r.text, r.page) for r in read(file)] == [
        (f"Bed {n} was dug.", n + 1) for n in range(3)
    ]


@pytest.mark.parametrize("amounts", [["40", "9", "12"], ["1001", "1002", "1003"]])
def test_lines_at_the_top_that_only_look_alike_are_kept(read, file, amounts):
    for amount in amounts:
        write(page := file.new_page(), f"Amount due {amount}", y=60)
        write(page, "Pay within a week.")
    assert re.findall(r"\d+", flat(read(file))) == amounts


def test_a_sentence_broken_by_a_page_end_is_whole_on_its_first_page(read, file):
    write(page := file.new_page(), "The spores are carried over the", y=700)
    write(page, "1 A footnote.", y=730, size=7)
    write(file.new_page(), "hills by the wind. They land in spring.")
    assert [(r.text, r.page) for r in read(file)] == [
        ("The spores are carried over the hills by the wind.\n\n1 A footnote.", 1),
        ("They land in spring.", 2),
    ]


@pytest.mark.parametrize("rules", ["grid", "booktabs", "none"])
def test_a_table_gives_its_rows_with_their_headers(read, file, rules):
    write(page := file.new_page(), "The stock was counted.", y=180)
    table(page, STOCK, rules=rules)
    write(page, "Nothing was missing.", y=325)
    assert texts(read(file)) == ["The stock was counted.", *ROWS, "Nothing was missing."]


@pytest.mark.parametrize("rules", ["grid", "none"])
@pytest.mark.parametrize("repeated", [0, 1])
def test_a_table_keeps_its_headers_over_pages(read, file, rules, repeated):
    table(file.new_page(), STOCK, rules=rules, y=50)
    for _ in range(2):
        table(file.new_page(), STOCK[1 - repeated :], rules=rules, y=50)
    assert [(r.text, r.page) for r in read(file)] == [(row, n) for n in (1, 2, 3) for row in ROWS]


@pytest.mark.parametrize("rules", ["grid", "none"])
def test_a_cell_that_wraps_stays_in_its_row(read, file, rules):
    rows = [*STOCK[:3], ["Maidenhair", "East", "30", "needs\nshade"], STOCK[4]]
    table(file.new_page(), rows, rules=rules, step=30)
    assert texts(read(file)) == ROWS


def test_cells_that_nearly_touch_are_parted_by_their_rule(read, file):
    rows = [["Code", "Bed"], ["100200", "North"], ["100300", "East"]]
    table(file.new_page(), rows, rules="grid", width=38)
    assert texts(read(file)) == ["Code: 100200; Bed: North", "Code: 100300; Bed: East"]


def test_a_header_in_two_rows_names_each_column_in_full(read, file):
    rows = [["Plant", "Height", ""], ["", "May", "June"], ["Bracken", "60", "120"]]
    table(file.new_page(), rows, rules="grid")
    assert texts(read(file)) == ["Plant: Bracken; Height May: 60; Height June: 120"]


def test_long_labels_beside_figures_are_a_table_and_not_two_columns(read, file):
    label = "Money spent on the upkeep of the glass house in"
    rows = [["Item", "Cost"], *([f"{label} {month}", "1,200"] for month in ("May", "June", "July"))]
    table(file.new_page(), rows, width=300, step=13)
    assert texts(read(file))[1] == f"Item: {label} June; Cost: 1,200"


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page_reads_like_an_upright_one(read, file, angle):
    table((upright := pymupdf.open()).new_page(), STOCK, rules="grid")
    page = file.new_page(width=842, height=842)
    page.show_pdf_page(page.rect, upright, rotate=angle)
    file.insert_pdf(upright)
    file[1].set_rotation(angle)
    assert texts(read(file)) == ROWS * 2


def test_form_values_comments_and_text_in_the_margin_are_kept(read, file):
    write(page := file.new_page(), "An order for the nursery.")
    page.insert_text((30, 400), "Copy two", rotate=90)
    page.add_text_annot((300, 300), "Ask about delivery.")
    field = pymupdf.Widget()
    field.field_type, field.rect = pymupdf.PDF_WIDGET_TYPE_TEXT, pymupdf.Rect(72, 200, 300, 220)
    field.field_name, field.field_label, field.field_value = "f1", "Plant", "Bracken"
    page.add_widget(field)
    assert flat(read(file)).endswith("Copy two Plant: Bracken Ask about delivery.")


@pytest.mark.parametrize(
    ("title", "used"),
    [
        ("A Year of Ferns", "A Year of Ferns"),
        ("Microsoft Word - draft3", "notes"),
        ("(anonymous)", "notes"),
        ("paper.dvi", "notes"),
        ("", "notes"),
    ],
)
def test_only_a_real_title_is_used(read, file, title, used):
    write(file.new_page(), "Some text.")
    file.set_metadata({"title": title})
    assert read(file)[0].title == used


@needs_tesseract
def test_scanned_pages_are_read_by_tesseract(read, file):
    write(file.new_page(), "A typed page.")
    write(scan(file, "The greenhouse opens at nine."), "Received", 20, 20)
    assert [(r.text, r.page) for r in read(file)] == [
        ("A typed page.", 1),
        ("Received\n\nThe greenhouse opens at nine.", 2),
    ]


@needs_tesseract
def test_a_text_layer_of_garbage_is_read_by_tesseract(read, file):
    page = file.new_page(width=400, height=120)
    page.insert_font("own", fontbuffer=pymupdf.Font("helv").buffer)
    write(page, "The greenhouse opens at nine.", 20, 60, size=14, font="own")
    unicode_map = int(file.xref_get_key(page.get_fonts()[0][0], "ToUnicode")[1].split()[0])
    file.update_stream(unicode_map, b"1 beginbfrange <0000> <00ff> <e000> endbfrange")
    assert "greenhouse" not in page.get_text()
    assert texts(read(file)) == ["The greenhouse opens at nine."]


@pytest.mark.usefixtures("no_tesseract")
def test_without_tesseract_a_scan_is_refused_and_scanned_pages_are_named(read, file):
    scan(file, "One")
    scan(file, "Two")
    with pytest.raises(Unreadable, match=r"no text.*Install Tesseract"):
        read(file)
    write(file.new_page(), "A typed page.")
    file.new_page()
    scan(file, "Five")
    assert texts(read(file, warnings := [])) == ["A typed page."]
    assert "pages 1-2, 5. Install Tesseract" in warnings[0]


def test_a_password_is_refused_but_an_owners_password_is_not(read, file):
    write(file.new_page(), "Some text.")
    locked = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "owner_pw": "owner", "permissions": 0}
    assert texts(read(file.tobytes(**locked))) == ["Some text."]
    with pytest.raises(Unreadable, match="password"):
        read(file.tobytes(**locked, user_pw="user"))


def test_empty_blank_and_cut_off_files_are_refused_by_cause(read, file):
    page = file.new_page()
    with pytest.raises(Unreadable, match="no text"):
        read(file)
    write(page, "Some text.")
    data = file.tobytes()
    for broken, cause in [
        (b"", "empty"),
        (data[:-90], "cut off"),
        (data + b"9 0 obj<<", "cut off"),
    ]:
        with pytest.raises(Unreadable, match=cause):
            read(broken)
    assert texts(read(b"\n" + data + bytes(5000))) == ["Some text."]


def test_a_damaged_page_is_named(read, file):
    write(file.new_page(), "Whole.")
    write(page := file.new_page(), "Broken.")
    file.update_stream(stream := page.get_contents()[0], b"not deflated", compress=False)
    file.xref_set_key(stream, "Filter", "/FlateDecode")
    assert texts(read(file, warnings := [])) == ["Whole."]
    assert "damaged on page 2" in warnings[0]


places = st.tuples(st.integers(0, 7), st.integers(0, 14))
styles = st.tuples(st.sampled_from([8, 10, 10, 16]), st.sampled_from(["helv", "hebo", "cour"]))


@settings(max_examples=30)
@given(st.dictionaries(places, styles, min_size=1, max_size=40), st.sets(places, max_size=30))
def test_no_word_is_lost_however_the_page_is_laid_out(read, words, boxes):
    page = (file := pymupdf.open()).new_page()
    for (column, row), (size, font) in words.items():
        write(page, f"W{column}x{row}z", 42 + 64 * column, 214 + 18 * row, size, font)
    for column, row in boxes:
        page.draw_rect((40 + 64 * column, 200 + 18 * row, 104 + 64 * column, 218 + 18 * row))
    seen = " ".join(f"{record.title} {record.text}" for record in read(file))
    assert set(re.findall(r"W\d+x\d+z", seen)) == {f"W{c}x{r}z" for c, r in words}


@settings(max_examples=30)
@given(st.integers(0, 1200), st.binary(min_size=1, max_size=30))
def test_damaged_bytes_give_records_or_a_refusal(read, at, junk):
    write((file := pymupdf.open()).new_page(), wrap(PROSE, 80))
    data = file.tobytes(no_new_id=True)
    try:
        records = read(data[:at] + junk + data[at + len(junk) :])
    except Unreadable:
        return
    assert all(record.text and record.page == 1 for record in records)


def test_tables_and_hebrew_printed_by_a_browser(read, chromium):
    notes = "Works on Mondays and Thursdays and prefers the early shift in summer."
    hebrew = "שלום עולם, זהו משפט ארוך בעברית שנמשך על פני שתי שורות בשנת 2024 בדיוק."
    (tab := chromium.new_page()).set_content(f"""
        <style>.lined td, .lined th {{border-bottom: 1px solid; padding: 6px; width: 200px}}</style>
        <table class="lined" cellspacing="0"><tr><th>Name<th>Notes<tr><td>Ada<td>{notes}
        <tr><td>Bo<td>Drives<tr><td>Cy<td>Digs</table><h2>Growth</h2>
        <table border="1"><tr><th rowspan="2">Plant<th colspan="2">Height<tr><th>May<th>June
        <tr><td rowspan="2">Fern<td>1<td>2<tr><td>3<td>4</table>
        <p dir="rtl" style="break-before: page; width: 300px">{hebrew}</p>""")
    assert texts(read(tab.pdf())) == [
        f"Name: Ada; Notes: {notes}",
        "Name: Bo; Notes: Drives",
        "Name: Cy; Notes: Digs",
        "Plant: Fern; Height May: 1; Height June: 2",
        "Plant: Fern; Height May: 3; Height June: 4",
        hebrew,
    ]
