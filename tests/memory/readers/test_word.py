import re
from functools import cache
from io import BytesIO

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from memory.readers.base import Unreadable
from tests.support.office import quick, read_or_refused, records, rewritten, saved, texts, words

SPACES = (
    f"{nsdecls('w', 'm', 'r')} "
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(code, shown):
    step = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    code = f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    return f"{step('begin')}{code}{step('separate')}{run(shown)}{step('end')}"


def add(document, inner):
    paragraph = document.add_paragraph()
    paragraph._p.extend(parse_xml(f"<w:p {SPACES}>{inner}</w:p>"))
    return paragraph


def add_table(document, rows):
    table = document.add_table(len(rows), len(rows[0]))
    for row, values in zip(table.rows, rows, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = value
    return table


@cache
def plain():
    document = docx.Document()
    document.add_paragraph("Ferns like shade.")
    return saved(document)


def test_headings_title_the_text_under_them(tmp_path):
    document = docx.Document()
    own = document.styles.add_style("Überschrift", 1)
    own.base_style = document.styles["Heading 2"]
    document.add_heading("Garden", 0)
    document.add_heading("Ferns", 1)
    document.add_paragraph("Water", own)
    document.add_paragraph("Twice a week.")
    add(document, f'<w:pPr><w:outlineLvl w:val="0"/></w:pPr>{run("Moss")}')
    document.add_paragraph("Leave it be.")
    assert [(each.title, each.text) for each in records(tmp_path, saved(document))] == [
        ("Garden", "Garden"),
        ("Garden › Ferns › Water", "Twice a week."),
        ("Garden › Moss", "Leave it be."),
    ]


def test_lists_keep_their_numbers(tmp_path):
    document = docx.Document()
    for text, style in [("Dig", "Number"), ("deep", "Bullet"), ("Plant", "Number")]:
        document.add_paragraph(text, f"List {style}")
    assert texts(tmp_path, saved(document)) == ["1. Dig\n- deep\n2. Plant"]


BOX = f"<w:txbxContent><w:p>{run('Boxed')}</w:p></w:txbxContent>"


@pytest.mark.parametrize(
    ("inner", "text"),
    [
        (f"<w:ins>{run('new')}</w:ins><w:del><w:r><w:delText>old</w:delText></w:r></w:del>", "new"),
        (f"<w:moveFrom>{run('a')}</w:moveFrom><w:moveTo>{run('a')}</w:moveTo>", "a"),
        (f"<w:sdt><w:sdtContent>{run('Chosen')}</w:sdtContent></w:sdt>", "Chosen"),
        (
            f"{run('Name')}<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>"
            f"<w:sdtContent>{run('Click here')}</w:sdtContent></w:sdt>",
            "Name",
        ),
        (run("Figure ") + field("SEQ Figure", "2"), "Figure 2"),
        (
            field('HYPERLINK "https://example.org/a"', "Read") + run(" it."),
            "Read it. (https://example.org/a)",
        ),
        (
            f"<w:r><w:ruby><w:rt>{run('しだ')}</w:rt>"
            f"<w:rubyBase>{run('羊歯')}</w:rubyBase></w:ruby></w:r>",
            "羊歯",
        ),
        (
            f"<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice>"
            f"<mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r>",
            "Boxed",
        ),
        (
            "<m:oMath><m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num>"
            "<m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>",
            "(a+b)/2",
        ),
    ],
)
def test_a_paragraph_reads_as_it_is_shown(tmp_path, inner, text):
    add(document := docx.Document(), inner)
    assert texts(tmp_path, saved(document)) == [text]


def test_notes_and_comments_follow_their_paragraph(tmp_path):
    document = docx.Document()
    for kind in ("footnote", "endnote"):
        note = f'<w:{kind} w:id="2"><w:p>{run("Mostly.")}</w:p></w:{kind}>'
        xml = f"<w:{kind}s {SPACES}>{note}</w:{kind}s>".encode()
        media_type = getattr(CONTENT_TYPE, f"WML_{kind.upper()}S")
        part = Part(PackURI(f"/word/{kind}s.xml"), media_type, xml, document.part.package)
        document.part.relate_to(part, getattr(RELATIONSHIP_TYPE, f"{kind.upper()}S"))
    marks = '<w:r><w:footnoteReference w:id="2"/><w:endnoteReference w:id="2"/></w:r>'
    document.add_comment(add(document, run("Shade.") + marks).runs, "Sure?", author="Ann")
    document.add_paragraph("Next.")
    assert texts(tmp_path, saved(document)) == [
        "Shade.\n\nFootnote: Mostly.\n\nEndnote: Mostly.\n\nComment by Ann: Sure?\n\nNext."
    ]


def test_headers_are_given_once_and_without_page_numbers(tmp_path):
    document = docx.Document(BytesIO(plain()))
    section = document.sections[0]
    for header in (section.header, section.first_page_header):
        header.add_paragraph("Draft")
    add(section.footer, field("PAGE", "7"))
    assert texts(tmp_path, saved(document)) == ["Ferns like shade.", "Draft"]


def test_tables_are_rows_with_merged_and_nested_cells(tmp_path):
    document = docx.Document()
    table = add_table(document, [["Bed", "Plants", ""], ["A", "Fern", "Ivy"], ["", "Moss", ""]])
    table.cell(0, 1).merge(table.cell(0, 2))
    table.cell(1, 0).merge(table.cell(2, 0))
    add_table(table.cell(2, 2), [["Pot", "Size"], ["Clay", "9"]])
    document.add_paragraph("After.")
    assert texts(tmp_path, saved(document)) == [
        "Bed: A; Plants: Fern; Plants: Ivy",
        "Bed: A; Plants: Moss",
        "Pot: Clay; Size: 9",
        "After.",
    ]


def test_bold_labels_down_the_side_are_no_header(tmp_path):
    table = add_table(document := docx.Document(), [["Plant", "Fern"], ["Light", "Shade"]])
    for cell in table.column_cells(0):
        cell.paragraphs[0].runs[0].bold = True
    assert texts(tmp_path, saved(document)) == ["Plant; Fern", "Light; Shade"]


def strict(name, part):
    old = rb"schemas.openxmlformats.org/(wordprocessingml|officeDocument)/2006/"
    return re.sub(old, rb"purl.oclc.org/ooxml/\1/", part)


def with_type(media_type):
    usual = CONTENT_TYPE.WML_DOCUMENT_MAIN
    return lambda name, part: part.replace(usual.encode(), media_type.encode())


@pytest.mark.parametrize(
    "change",
    [
        strict,
        with_type("application/vnd.ms-word.document.macroEnabled.main+xml"),
        with_type(CONTENT_TYPE.WML_DOCUMENT_MAIN.replace("document.main", "template.main")),
        lambda name, part: None if re.search("thumbnail|styles|numbering|core", name) else part,
    ],
)
def test_strict_files_templates_and_files_with_lost_parts_are_read(tmp_path, change):
    (record,) = records(tmp_path, rewritten(plain(), change))
    assert (record.title, record.text) == ("Plan", "Ferns like shade.")


def test_a_cut_off_document_is_refused(tmp_path):
    with pytest.raises(Unreadable, match="cut off"):
        records(tmp_path, plain()[:-200])


@quick
@given(st.lists(st.tuples(words, st.sampled_from(["Normal", "Heading 1", "List Bullet"]))))
def test_no_paragraph_is_lost(tmp_path, paragraphs):
    document = docx.Document()
    for text, style in paragraphs:
        document.add_paragraph(text, style)
    found = " ".join(f"{each.title} {each.text}" for each in records(tmp_path, saved(document)))
    assert all(text in found for text, _ in paragraphs)


@quick
@given(st.integers(0, 10**4), st.binary(min_size=1, max_size=9))
def test_a_damaged_document_is_read_or_refused(tmp_path, at, junk):
    assert read_or_refused(tmp_path, plain(), "word/document.xml", at, junk)
