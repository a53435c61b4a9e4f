from itertools import count

import pytest

from benchmarks.files import TEXT_SHARE, WORDS_A_PAGE, write_chat_export, write_pdf
from memory.readers.base import Document, Reading
from memory.readers.formats import read_document


def turns():
    return ({"text": f"Ferry {n} leaves the pier at noon. " * 5} for n in count())


def read(path):
    return list(read_document(Document(path, "input"), Reading(path.parent)))


def test_the_pdf_has_its_words_on_every_page(tmp_path):
    write_pdf(tmp_path / "pdf", turns(), 3)
    records = read(tmp_path / "pdf")
    assert {record.page for record in records} == {1, 2, 3}
    assert sum(len(record.text.split()) for record in records) >= 3 * WORDS_A_PAGE


def test_the_chat_export_has_its_share_of_text(tmp_path):
    write_chat_export(tmp_path / "chats", turns(), 0.3)
    text = sum(len(record.text) for record in read(tmp_path / "chats"))
    assert text / (tmp_path / "chats").stat().st_size == pytest.approx(TEXT_SHARE, rel=0.1)
