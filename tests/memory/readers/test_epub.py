from io import BytesIO
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.readers import epub
from memory.readers.base import Document, Reading, Unreadable

CONTAINER = """<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="OPS/book.opf"/></rootfiles></container>"""


def xhtml(body):
    return f'<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{body}</body></html>'


def book(chapters, *, title="Ferns", items="", spine="", files=None):
    """`chapters` maps file names to bodies, in reading order; None leaves the file out."""
    for number, name in enumerate(chapters):
        items += f'<item id="c{number}" href="{quote(name)}" media-type="application/xhtml+xml"/>'
        spine += f'<itemref idref="c{number}"/>'
    package = f"""<package xmlns="http://www.idpf.org/2007/opf">
    <metadata xmlns:dc="http://purl.org/dc/elements/1.1/">
    <dc:title>{title}</dc:title><dc:creator>A Botanist</dc:creator></metadata>
    <manifest>{items}</manifest><spine>{spine}</spine></package>"""
    members = {"META-INF/container.xml": CONTAINER, "OPS/book.opf": package}
    members |= {f"OPS/{name}": xhtml(body) for name, body in sorted(chapters.items()) if body}
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/epub+zip")
        for name, data in (members | (files or {})).items():
            archive.writestr(name, data)
    return file.getvalue()


def encrypting(path):
    return {
        "META-INF/encryption.xml": f"""<encryption xmlns:e="http://www.w3.org/2001/04/xmlenc#">
        <e:EncryptedData><e:CipherData><e:CipherReference URI="{path}"/></e:CipherData>
        </e:EncryptedData></encryption>"""
    }


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("epub")

    def read(data, warnings=None):
        (folder / "file").write_bytes(data)
        reading = Reading(folder, warnings=[] if warnings is None else warnings)
        return list(epub.read(Document(folder / "file", "guide.epub"), reading))

    return read


def test_chapters_come_in_spine_order_under_the_title_and_their_headings(read):
    records = read(
        book({"z é.xhtml": "<h1>Spores</h1><p>First.</p>", "a.xhtml": "<h1>Fronds</h1>Second."})
    )
    assert [(r.title, r.text, r.author) for r in records] == [
        ("Ferns › Spores", "First.", "A Botanist"),
        ("Ferns › Fronds", "Second.", "A Botanist"),
    ]


def test_a_book_without_a_title_takes_its_file_name(read):
    assert read(book({"a.xhtml": "<p>Text.</p>"}, title=""))[0].title == "guide"


def test_the_navigation_document_names_chapters_and_is_not_read(read):
    navigation = xhtml('<h1>Contents</h1><nav><a href="a.xhtml#top">Spores</a></nav>')
    data = book(
        {"a.xhtml": '<p class="big">SPORES</p><p>They drift.</p>'},
        items='<item id="nav" href="nav.xhtml" properties="nav"/>',
        spine='<itemref idref="nav"/>',
        files={"OPS/nav.xhtml": navigation},
    )
    assert [(r.title, r.text) for r in read(data)] == [("Ferns › Spores", "They drift.")]


def test_epub_2_names_chapters_in_its_ncx(read):
    ncx = """<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/"><navMap><navPoint>
    <navLabel><text>Roots</text></navLabel><content src="a.xhtml"/></navPoint></navMap></ncx>"""
    item = '<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
    data = book({"a.xhtml": "<p>They creep.</p>"}, items=item, files={"OPS/toc.ncx": ncx})
    assert read(data)[0].title == "Ferns › Roots"


def test_invisible_characters_and_page_breaks_are_left_out(read):
    body = '<script src="a"/><p>Mai\xadden\ufeff—hair\u2060 <a epub:type="pagebreak">12</a>fern</p>'
    assert read(book({"a.xhtml": body}))[0].text == "Maiden—hair fern"


@pytest.mark.parametrize("encoding", ["utf-16", "windows-1251"])
def test_a_chapter_is_read_in_its_declared_encoding(read, encoding):
    page = f'<?xml version="1.0" encoding="{encoding}"?>{xhtml("Папоротник")}'.encode(encoding)
    assert read(book({"a.xhtml": None}, files={"OPS/A.xhtml": page}))[0].text == "Папоротник"


def test_drm_is_refused_but_obfuscated_fonts_are_not(read):
    with pytest.raises(Unreadable, match="DRM"):
        read(book({"a.xhtml": "x"}, files=encrypting("OPS/a.xhtml")))
    fonts = encrypting("OPS/font.otf") | {"OPS/font.otf": b"\0\1"}
    assert read(book({"a.xhtml": "Open."}, files=fonts))[0].text == "Open."


def test_a_missing_chapter_is_named(read):
    assert len(read(book({"a.xhtml": None, "b.xhtml": "Here."}), warnings := [])) == 1
    assert warnings == ["guide.epub lacks its chapter a.xhtml."]


def test_a_cut_off_book_and_one_without_a_spine_are_refused(read):
    with pytest.raises(Unreadable, match="cut off"):
        read(book({"a.xhtml": "Text."})[:-60])
    with pytest.raises(Unreadable, match="list of chapters"):
        read(book({}, files={"OPS/book.opf": "not XML"}))


@settings(max_examples=30)
@given(st.lists(st.lists(st.text("abcé語", min_size=1), min_size=1), min_size=1, max_size=5))
def test_every_word_comes_out_in_order(read, chapters):
    bodies = {f"{9 - n}.xhtml": f"<p>{' '.join(words)}</p>" for n, words in enumerate(chapters)}
    assert " ".join(r.text for r in read(book(bodies))).split() == [w for c in chapters for w in c]


@settings(max_examples=30)
@given(st.integers(0, 1000), st.binary(min_size=1, max_size=8))
def test_damaged_bytes_are_refused_or_read_true(read, at, junk):
    data = book({"a.xhtml": "Whole."})
    try:
        records = read(data[:at] + junk + data[at + len(junk) :])
    except Unreadable:
        return
    assert {record.text for record in records} <= {"Whole."}
