from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from memory.readers.base import Unreadable
from tests.support.office import quick, read_or_refused, records, rewritten, saved, texts, words

COVER, BULLETS, BLANK = 0, 1, 6


@pytest.fixture
def deck():
    return Presentation()


def add_slide(deck, layout=BLANK, *filling):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    for placeholder, text in zip(slide.placeholders, filling, strict=False):
        placeholder.text = text
    return slide


def add_box(shapes, text, left=0, top=0):
    box = shapes.add_textbox(left, top, 100, 100)
    box.text = text
    return box


def test_slides_are_pages_with_their_titles_and_notes(tmp_path, deck):
    add_slide(deck, COVER, "Garden")
    add_slide(deck, BULLETS, "Ferns", "Shade\nWater").notes_slide.notes_text_frame.text = "Smile."
    add_slide(deck, BULLETS, "Spare").element.set("show", "0")
    found = records(tmp_path, saved(deck))
    assert [(each.page, each.title, each.text, each.metadata) for each in found] == [
        (1, "Garden › Slide 1 (first)", "Garden", {}),
        (2, "Garden › Slide 2 (second): Ferns", "Shade\nWater", {}),
        (2, "Garden › Speaker notes of slide 2 (second): Ferns", "Smile.", {}),
        (3, "Garden › Slide 3 (third): Spare", "Spare", {"hidden": True}),
    ]


def test_columns_and_groups_are_read_in_order(tmp_path, deck):
    shapes = add_slide(deck).shapes
    group = shapes.add_group_shape().shapes
    add_box(group, "four", 500, 110)
    add_box(group, "three", 500, 0)
    add_box(shapes, "two", 0, 110)
    add_box(shapes, "one", 0, 5)
    assert texts(tmp_path, saved(deck))[0].split() == ["one", "two", "three", "four"]


def test_numbers_and_dates_are_dropped_and_a_footer_is_given_once(tmp_path, deck):
    for text in ("One", "Two"):
        slide = add_slide(deck)
        add_box(slide.shapes, text)
        date, footer, _ = placeholders = list(slide.slide_layout.placeholders)
        date.text, footer.text = "1 May", "Draft"
        slide.shapes.element.extend(deepcopy(each.element) for each in placeholders)
    assert texts(tmp_path, saved(deck)) == ["One\n\nDraft", "Two"]


def test_a_table_is_rows(tmp_path, deck):
    table = add_slide(deck).shapes.add_table(3, 2, 0, 0, 900, 900).table
    for cell, text in zip(table.iter_cells(), ["Bed", "Pots", "A", "3", "", "4"], strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    assert texts(tmp_path, saved(deck)) == ["Bed: A; Pots: 3", "Bed: A; Pots: 4"]


def test_a_chart_gives_its_title_and_data(tmp_path, deck):
    data = CategoryChartData()
    data.categories = ["May", "June"]
    data.add_series("Ferns", [3, 4.5])
    chart = add_slide(deck).shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, data).chart
    chart.chart_title.text_frame.text = "Sales"
    assert texts(tmp_path, saved(deck)) == ["Chart: Sales\nMay; Ferns: 3\nJune; Ferns: 4.5"]


def test_smartart_is_read_and_ink_is_passed_over(tmp_path, deck):
    slide = add_slide(deck)
    spaces = f'{nsdecls("a", "p", "r")} xmlns:d="http://schemas.openxmlformats.org/drawingml/2006/diagram"'
    model = f"<d:dataModel {spaces}><a:p><a:r><a:t>Sow</a:t></a:r></a:p></d:dataModel>"
    name = PackURI("/ppt/diagrams/data1.xml")
    part = Part(name, CONTENT_TYPE.DML_DIAGRAM_DATA, slide.part.package, model.encode())
    link = slide.part.relate_to(part, RELATIONSHIP_TYPE.DIAGRAM_DATA)
    frame = f'<p:graphicFrame {spaces}><d:relIds r:dm="{link}"/></p:graphicFrame>'
    slide.shapes.element.extend([parse_xml(frame), parse_xml(f"<p:contentPart {spaces}/>")])
    assert texts(tmp_path, saved(deck)) == ["Sow"]


def test_a_slide_show_is_read_like_a_presentation(tmp_path, deck):
    add_slide(deck, COVER, "Garden")
    show = rewritten(saved(deck), lambda _, part: part.replace(b"presentation.m", b"slideshow.m"))
    assert texts(tmp_path, show) == ["Garden"]


def test_a_deck_that_has_lost_a_slide_is_refused(tmp_path, deck):
    add_slide(deck, COVER, "Garden")
    data = rewritten(saved(deck), lambda name, part: None if "slide1.xml" in name else part)
    with pytest.raises(Unreadable, match="damaged"):
        records(tmp_path, data)


@quick
@given(st.lists(st.tuples(words, st.integers(0, 500), st.integers(0, 500)), max_size=9))
def test_every_shape_is_read_once_wherever_it_lies(tmp_path, boxes):
    shapes = add_slide(deck := Presentation()).shapes
    for box in boxes:
        add_box(shapes, *box)
    found = " ".join(texts(tmp_path, saved(deck))).split()
    assert sorted(found) == sorted(text for text, _, _ in boxes)


@quick
@given(st.integers(0, 10**4), st.binary(min_size=1, max_size=9))
def test_a_damaged_slide_is_read_or_refused(tmp_path, at, junk):
    add_slide(deck := Presentation(), BULLETS, "Ferns", "Shade")
    assert read_or_refused(tmp_path, saved(deck), "ppt/slides/slide1.xml", at, junk)
