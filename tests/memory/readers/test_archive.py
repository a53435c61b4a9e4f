import bz2
import gzip
import lzma
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import limits
from memory.readers.base import Document, OverLimit, Reading, Unreadable
from memory.readers.formats import read_document
from tests.support.exports import read, tarred, zipped

NOTES = {"b/roof.txt": "The roof leaks.", "a.txt": "The gate sticks."}


def parts(data):
    return [(record.part, record.text) for record in read(data)[0]]


def locked(data, count):
    """A zip whose directory says that its first members are encrypted."""
    header = b"PK\1\2\x14\3\x14\0"
    return data.replace(header + b"\0", header + b"\1", count)


@pytest.mark.parametrize(
    "pack",
    [zipped, tarred]
    + [lambda files, squeeze=each.compress: squeeze(tarred(files)) for each in (gzip, bz2, lzma)],
)
def test_members_come_in_order_of_name_without_clutter(pack):
    clutter = ["__MACOSX/._a.txt", "b/.DS_Store", ".git/HEAD", "b/~$roof.docx", ".env"]
    files = NOTES | dict.fromkeys(clutter, "Clutter.") | {"blank.txt": ""}
    assert parts(pack(files)) == [("a.txt", "The gate sticks."), ("b/roof.txt", "The roof leaks.")]


def test_a_compressed_file_reads_as_the_file_itself():
    text = b"The roof leaks."
    assert read(gzip.compress(text), "roof.txt.gz")[0] == read(text, "roof.txt")[0]


def test_a_nested_file_is_known_by_its_whole_path():
    records, reading = read(zipped({"in.zip": zipped({"a.txt": "Hello.", "b.rtf": "{\\rtf1 }"})}))
    assert [record.part for record in records] == ["in.zip/a.txt"]
    assert reading.failed_parts == ["in.zip/b.rtf"]


def test_names_are_only_labels_and_nothing_unpacked_is_left(tmp_path):
    upload, folder = tmp_path / "upload", tmp_path / "work"
    upload.write_bytes(zipped({"../out.txt": "One.", "b\\in.txt": "Two."}))
    folder.mkdir()
    records = list(read_document(Document(upload, "upload"), Reading(folder)))
    assert [record.part for record in records] == ["b/in.txt", "out.txt"]
    assert sorted(tmp_path.rglob("*")) == [upload, folder]


def test_a_name_in_utf8_needs_no_flag():
    data = zipped({"123456.txt": "Friday."}).replace(b"123456", "会議".encode())
    assert parts(data) == [("会議.txt", "Friday.")]


def test_a_bad_member_fails_alone_and_gives_nothing():
    files = {"0.txt": "Locked.", "cut.json": '[{"text": "Half."}, {"te', "flipped.txt": "Mended"}
    data = locked(zipped(files | NOTES, zipfile.ZIP_STORED), 1)
    records, reading = read(data.replace(b"Mended", b"Minded"))
    assert [record.part for record in records] == ["a.txt", "b/roof.txt"]
    assert reading.failed_parts == list(files)
    for warning, cause in zip(reading.warnings, ("locked", "cut off", "damaged"), strict=True):
        assert cause in warning


@pytest.mark.parametrize(
    ("cause", "data"),
    [
        ("locked", locked(zipped(NOTES), 2)),
        ("cut off", zipped(NOTES)[:-30]),
        ("cut off", zipped({"in.zip": zipped(NOTES)}, zipfile.ZIP_STORED)[:-40]),
        ("cut off", tarred(NOTES)[:1024]),
        ("cut off", gzip.compress(tarred(NOTES))[:-20]),
        ("empty", zipped({})),
        ("a.rtf: it is in Rich Text", zipped({"a.rtf": "{\\rtf1 }"})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_is_refused_by_its_cause(cause, data):
    with pytest.raises(Unreadable, match=cause):
        read(data)


@pytest.mark.parametrize("pack", [zipped, lambda files: gzip.compress(tarred(files))])
@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("EXPANDED_BYTES", 100_000, "unpacks to more than"),
        ("EXPANSION_FREE_BYTES", 100_000, "200 times its size"),
        ("ARCHIVE_FILES", 2, "more than 2 files"),
    ],
)
def test_a_limit_refuses_the_whole_upload(monkeypatch, pack, limit, value, cause):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(OverLimit, match=cause):
        read(zipped({"in": pack(NOTES | {"spaces.txt": " " * 1_000_000})}))


@pytest.mark.parametrize("wrap", [lambda data: zipped({"in": data}), gzip.compress])
def test_nesting_is_read_up_to_the_limit(wrap):
    data = b"The roof leaks."
    for _ in range(limits.ARCHIVE_NESTING):
        data = wrap(data)
    assert [text for _, text in parts(data)] == ["The roof leaks."]
    with pytest.raises(OverLimit, match="nested"):
        read(wrap(data))


def test_a_member_larger_than_it_declares_is_not_unpacked():
    size = (70_000).to_bytes(4, "little")
    data = zipped({"big.txt": " " * 70_000} | NOTES).replace(size, (9).to_bytes(4, "little"))
    assert read(data)[1].failed_parts == ["big.txt"]


@settings(max_examples=60)
@given(st.sampled_from([zipped(NOTES), gzip.compress(tarred(NOTES), mtime=0)]), st.data())
def test_damage_never_changes_the_words(archive, data):
    damaged = bytearray(archive)
    damaged[data.draw(st.integers(4, len(archive) - 1))] ^= data.draw(st.integers(1, 255))
    with suppress(Unreadable):
        assert {text for _, text in parts(bytes(damaged))} <= set(NOTES.values())
