import gzip
import subprocess
import sys
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.readers.base import Unreadable
from memory.readers.formats import READERS
from tests.support.exports import format_of, gpt_chat, read, tarred, zipped

MAIL = "From: Ines <ines@example.org>\nTo: tomas@example.org\nSubject: Keys\n\nBy the boiler.\n"
TEXTS = [
    ("text", "The ferry leaves at ten, or so.\nIf it rains, we wait.\nOtherwise, we walk.\n"),
    ("text", "Subject: the shed\nDate: Monday\n\nThe roof leaks."),
    ("text", "From: Ines\nTo: Tomas\nSubject: a memo\n\nThe roof leaks."),
    ("text", "From the pier you can see the island.\nTo: be continued"),
    ("text", "[Draft] The roof leaks."),
    ("text", "[1] Vale, Roofs of the North.\n[2] Moss, On slate."),
    ("text", "[2024-05-01 12:00] The pump started.\n[2024-05-01 12:05] It stopped."),
    ("text", "{name} is replaced by the guest's name."),
    ("text", "<3 to everyone who came"),
    ("text", "BMW and ID3 are cars. A PDF begins with %PDF-1.7."),
    ("text", "# Count the boats\nimport sys\nboats = sys.argv[1:]\nprint(len(boats))\n"),
    ("text", '<?xml version="1.0"?>\n<boats><boat>Tern</boat></boats>'),
    ("text", "A stray \0 byte."),
    ("markdown", "# Shed\n\nThe roof leaks."),
    ("markdown", "---\ntags: [shed, roof]\n---\nThe roof leaks."),
    ("markdown", "[[Shed]] needs a roof."),
    ("markdown", "[The shed](https://example.org/shed) needs a roof."),
    ("markdown", "| Boat | Berth |\n|---|---|\n| Tern | 4 |\n"),
    ("markdown", '<p align="center"><img src="logo.png"></p>\n\n# Shed\n\nIt leaks.'),
    ("csv", "boat,berth\nTern,4\nSkua,7\n"),
    ("csv", "Berths in May\n\nboat;berth;fee\nTern;4;1,50\nSkua;7;2,00\n"),
    ("csv", 'id,note\n1,"Run this:\n```\nmake\n```"\n2,Done\n'),
    ("json", '[{"text": "The roof leaks."}]'),
    ("json", '{"text": "One"}\n{"text": "Two"}\nnot JSON\n{"text": "Three"}\n'),
    ("json", '["one", "two", "thr'),
    ("json", '{"mapping": {"a": "b"}, "note": "has \\"chat_messages\\" in it"}'),
    ("chatgpt", '[{"create_time": NaN, "mapping": {}}]'),
    ("markdown", "# Terms\n\n- keep it dry;\n- lock it;\n- return the key;\n"),
    ("html", "<!-- saved -->\n<!DOCTYPE html><title>Shed</title>It leaks."),
    ("html", '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"></html>'),
    ("html", "<div><p>The roof leaks.</p></div>"),
    ("feed", '<?xml version="1.0"?><?xml-stylesheet href="a"?>\n<rss version="2.0"></rss>'),
    ("feed", '<feed xmlns="http://www.w3.org/2005/Atom"></feed>'),
    ("eml", MAIL),
    ("mbox", "From ines@example.org Wed May  1 12:00:00 2024\n" + MAIL),
    ("subtitles", "1\n00:00:01,000 --> 00:00:02,000\nHello\n"),
    ("subtitles", "WEBVTT\n\n00:01.000 --> 00:02.000\nHello\n"),
]
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)


def ole(*streams):
    return OLE + b"".join(name.encode("utf-16-le").ljust(128, b"\0") for name in streams)


@pytest.mark.parametrize(("kind", "text"), TEXTS)
def test_a_text_has_one_format_however_it_is_saved_or_named(kind, text):
    saved = [text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16")]
    saved += [text.encode("utf-16-be"), text.encode("utf-32"), text.replace("\n", "\r").encode()]
    assert {format_of(data, name) for data in saved for name in ("a", "a.md", "a.pdf")} == {kind}


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("pdf", b"%PDF-1.7\n"),
        ("pdf", b"Warning: headers sent\n%PDF-1.4\n%\xe2\xe3\xcf\xd3\n"),
        ("image", b"\x89PNG\r\n\x1a\n"),
        ("image", b"RIFF\0\1\0\0WEBPVP8 "),
        ("image", b"\0\0\0\x18ftypheic"),
        ("audio", b"RIFF\0\1\0\0WAVEfmt "),
        ("audio", b"\xff\xfb\x90\x64\0\0"),
        ("audio", b"\0\0\0\x1cftypM4A "),
        ("audio", b"OggS\0\2" + bytes(22) + b"OpusHead"),
        ("video", b"\0\0\0\x20ftypisom"),
        ("video", b"\x1a\x45\xdf\xa3"),
        ("video", b"FLV\1\5\0\0\0\x09"),
        ("video", b"\0\0\1\xba\x44\0\4\0"),
        ("xlsx", ole("Root Entry", "Workbook")),
        ("xlsx", zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet"})),
        ("xlsx", zipped({"[Content_Types].xml": "<a/>", "xl/workbook.xml": "<a/>"})),
        ("docx", zipped({"[Content_Types].xml": "<a/>", "word/document2.xml": "<a/>"})),
        ("pptx", zipped({"[Content_Types].xml": "<a/>", "ppt/presentation.xml": "<a/>"})),
        ("epub", zipped({"mimetype": "application/epub+zip"})),
        ("zip", zipped({"word/list.txt": "aardvark"})),
        ("zip", tarred({"a.txt": "Hello"})),
        ("zip", gzip.compress(b"Hello", mtime=0)),
        ("text", "Привет, как дела?".encode("cp1251")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_known_by_their_bytes(kind, data):
    assert format_of(data, "wrong.txt") == kind


@pytest.mark.parametrize(
    ("cause", "data"),
    [
        ("empty", b""),
        ("empty", b"\xef\xbb\xbf \r\n"),
        ("binary", Random(1).randbytes(4000)),
        ("locked", ole("EncryptionInfo", "EncryptedPackage")),
        (r"\.docx", ole("WordDocument", "ObjectPool", "Workbook")),
        (r"\.pptx", ole("PowerPoint Document")),
        (r"\.eml", ole("__properties_version1.0")),
        ("cut off", OLE),
        ("code fence", b'```json\n[{"uuid": "1", "chat_messages": []}]\n```'),
        ("Rich Text", b"{\\rtf1\\ansi Hello}"),
        ("pack it as a zip", b"7z\xbc\xaf\x27\x1c\0\4"),
        ("OpenDocument", zipped({"mimetype": "application/vnd.oasis.opendocument.text"})),
        ("memory_import", gzip.compress(b'{"format":"fernery-bundle","version":1}', mtime=0)),
        ("memory_import", b'{\n  "format": "fernery-bundle"\n}'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_by_its_cause(cause, data):
    with pytest.raises(Unreadable, match=cause):
        format_of(data)


@pytest.mark.parametrize("length", [4, 12, 40, 100, -1])
def test_a_cut_off_export_is_not_taken_for_text(length):
    with pytest.raises(Unreadable, match="cut off"):
        read(str([gpt_chat()]).replace("'", '"').replace("None", "null")[:length])


def test_a_library_error_becomes_a_refusal():
    with pytest.raises(Unreadable):
        read(zipped({"[Content_Types].xml": "<", "word/document.xml": "<"}))


def test_detecting_loads_no_large_library():
    heavy = "{'pymupdf', 'numpy', 'PIL', 'av', 'docx', 'trafilatura', 'dateparser', 'django'}"
    code = f"import sys, memory.readers.formats; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@settings(max_examples=60)
@given(st.sampled_from([b"", b"[", b'{"a":', b"<", b"PK\3\4", b"\x1f\x8b\x08", OLE]), st.binary())
def test_any_bytes_have_a_format_or_a_refusal(start, rest):
    with suppress(Unreadable):
        assert format_of(start + rest) in READERS
