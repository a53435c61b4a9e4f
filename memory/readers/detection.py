"""Telling a file's format from its bytes. Its name is not consulted."""

import mmap
import re
import zipfile
from pathlib import Path

from memory.readers import unpacking
from memory.readers.base import Document, Unreadable
from memory.readers.chats import APPS, exports
from memory.readers.sniffing import HEAD_BYTES, head_text, text_format

_SIGNATURES = {
    "pdf": rb"(\xef\xbb\xbf)?\s*%PDF-\d",
    "image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II[*+]\0|MM\0[*+]|BM....\0\0\0\0"
    rb"|\0...ftyp(hei[cxms]|hev[cx]|m[is]f1|avi[fs])|\0\0\0\x0cjP  ",
    "audio": rb"ID3[\2-\4]\0|(RIFF|RF64)....WAVE|FORM....AIF[FC]|fLaC[\0\x80]|#!AMR|caff\0|\.snd\0"
    rb"|OggS\0(?!.{0,200}theora)|\0...ftypM4[ABP]|wvpk..[\0-\x0f]\0"
    # A bare MP3 or AAC frame. FF FE is left out: it opens UTF-16.
    rb"|\xff[\xe2\xe3\xf0-\xf5\xf8-\xfd](?=.{0,500}\0)",
    "video": rb"\0...(ftyp|moov|mdat|wide|free|styp)|\x1a\x45\xdf\xa3|RIFF....AVI |FLV\x01|OggS\0"
    rb"|\0\0\x01[\xba\xb3]|\x30\x26\xb2\x75\x8e\x66\xcf\x11|(?=.{0,40}\0)(G.{187}){4}",
}
_REFUSED = {
    rb"Rar!\x1a\x07|7z\xbc\xaf\x27\x1c|\x28\xb5\x2f\xfd": "it is a RAR, 7z or Zstandard archive. "
    "Unpack it, or pack it as a zip.",
    rb"\{\\rtf\d": "it is in Rich Text Format. Save it as .docx or PDF.",
    rb"SQLite format 3\0": "it is a SQLite database. Export its tables as CSV.",
    rb"!BDN..": "it is an Outlook data file. Export its mail as mbox or .eml files.",
    rb".{60}BOOKMOBI": "it is a Kindle book. Convert it to EPUB.",
}
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# Looked for before a workbook, which any of these can have embedded in it.
_OLE_REFUSED = {
    "__properties_version1.0": "it is an Outlook message. Save it as .eml.",
    "EncryptedPackage": unpacking.LOCKED,
    "PowerPoint Document": "it is in PowerPoint's old format (.ppt). Save it as .pptx or PDF.",
    "WordDocument": "it is in Word's old format (.doc). Save it as .docx or PDF.",
}
_OFFICE_FOLDERS = {"word/": "docx", "ppt/": "pptx", "xl/": "xlsx"}
_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument."
_BUNDLE = re.compile(rb'\s*\{\s*"format"\s*:\s*"fernery-bundle"')
_IS_BUNDLE = "it is a Fernery bundle. Load it with memory_import or `fernery import`."
_UNKNOWN = "it is binary data in no format that can be read. Save it as text, PDF or .docx."


def detect(document: Document) -> str:
    """A key of `formats.READERS`. Raises `Unreadable` for a file that no reader takes."""
    head = unpacking.read_head(document.path, HEAD_BYTES)
    if unpacking.is_zip(head):
        with unpacking.list_zip(document.path) as archive:
            return _zip_format(archive)
    if unpacking.is_compressed(head):
        _refuse_bundle(next(unpacking.inflate(document.path, 100), b""))
        return "zip"
    if unpacking.is_tar(head):
        return "zip"
    if head.startswith(_OLE):
        return _ole_format(document.path)
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return kind
    for signature, cause in _REFUSED.items():
        if re.match(signature, head, re.DOTALL):
            raise Unreadable(cause)
    _refuse_bundle(head)
    text = head_text(head)
    # PDF readers allow anything before the header, and some servers put something there.
    if re.search(rb"%PDF-\d\.\d\s+%[\x80-\xff]{4}", head[:1024]) or (
        text is None and b"%PDF-" in head[:1024]
    ):
        return "pdf"
    if text is None:
        raise Unreadable(_UNKNOWN)
    if not text.strip() and len(head) < HEAD_BYTES:
        raise Unreadable("it is empty.")
    return text_format(text)


def is_archive(document: Document, kind: str) -> bool:
    """A chat export has its app's format whether or not it is zipped."""
    return kind == "zip" or (kind in APPS and unpacking.is_zip(unpacking.read_head(document.path)))


def _refuse_bundle(head: bytes) -> None:
    if _BUNDLE.match(head):
        raise Unreadable(_IS_BUNDLE)


def _zip_format(archive: zipfile.ZipFile) -> str:
    members = unpacking.zip_members(archive)
    named = {member.name.lower(): member for member in members}
    declared = named["mimetype"].head(100).strip() if "mimetype" in named else b""
    if declared.startswith(_OPEN_DOCUMENT + b"spreadsheet"):
        return "xlsx"
    if declared.startswith(_OPEN_DOCUMENT):
        raise Unreadable("it is an OpenDocument file. Save it as .docx, .pptx or PDF.")
    if declared == b"application/epub+zip" or "meta-inf/container.xml" in named:
        return "epub"
    if "[content_types].xml" in named:
        for folder, kind in _OFFICE_FOLDERS.items():
            if any(name.startswith(folder) for name in named):
                return kind
        raise Unreadable("it is an Office file of a kind that cannot be read. Save it as PDF.")
    if "index/document.iwa" in named:
        raise Unreadable("it is from Pages, Numbers or Keynote. Export it as PDF or for Office.")
    return exports.app_of(members) or "zip"


def _ole_format(path: Path) -> str:
    """By the names of its streams, which its directory holds in UTF-16."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:

        def has(stream: str) -> bool:
            return data.find(stream.encode("utf-16-le") + b"\0\0") >= 0

        for stream, cause in _OLE_REFUSED.items():
            if has(stream):
                raise Unreadable(cause)
        if any(map(has, ("Workbook", "WORKBOOK", "Book"))):
            return "xlsx"
    raise Unreadable("it is an old Office file, cut off or of an unknown kind. Save it as PDF.")
