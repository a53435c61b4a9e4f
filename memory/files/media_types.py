"""What a file is, told by its first bytes. Its name and its sender can be wrong."""

import codecs
import re

HEAD_BYTES = 4096
UNKNOWN = "application/octet-stream"

# The first match wins.
_SIGNATURES = [
    (re.compile(pattern, re.DOTALL), media_type)
    for pattern, media_type in [
        (rb"\x89PNG\r\n\x1a\n", "image/png"),
        (rb"\xff\xd8\xff", "image/jpeg"),
        (rb"GIF8[79]a", "image/gif"),
        (rb"RIFF....WEBP", "image/webp"),
        (rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", "image/bmp"),
        (rb"II\*\0|MM\0\*", "image/tiff"),
        (rb"\0...ftyp(avi[fs]|m[is]f1(....){1,6}avi[fs])", "image/avif"),
        (rb"\0...ftyp(he[iv][cxms]|m[is]f1)", "image/heic"),
        (rb"\0...ftypM4[ABP] ", "audio/mp4"),
        (rb"\0...(ftypqt  |moov|mdat|wide)", "video/quicktime"),
        (rb"\0...ftyp3g", "video/3gpp"),
        (rb"\0...ftyp", "video/mp4"),
        (rb"\x1a\x45\xdf\xa3.{0,60}webm", "video/webm"),
        (rb"\x1a\x45\xdf\xa3", "video/x-matroska"),
        (rb"RIFF....AVI ", "video/x-msvideo"),
        (rb"\0\0\x01[\xba\xb3]", "video/mpeg"),
        (rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11", "video/x-ms-asf"),
        (rb"OggS\0.{0,300}\x80theora", "video/ogg"),
        (rb"OggS\0", "audio/ogg"),
        (rb"(RIFF|RF64)....WAVE", "audio/wav"),
        (rb"FORM....AIF[FC]", "audio/aiff"),
        (rb"fLaC[\0\x80]", "audio/flac"),
        (rb"#!AMR(-WB)?\n", "audio/amr"),
        (rb"\xff[\xf0\xf1\xf8\xf9]", "audio/aac"),
        (rb"ID3[\x02-\x04]|\xff[\xe2\xe3\xf2-\xf5\xfa-\xfd]", "audio/mpeg"),
        (rb"%PDF-", "application/pdf"),
        (rb"PK\x03\x04.{26}mimetypeapplication/epub\+zip", "application/epub+zip"),
        (rb"PK(\x03\x04|\x05\x06)", "application/zip"),
        (rb"\x1f\x8b\x08", "application/gzip"),
        (rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|script)[\s>]", "text/html"),
        (rb"(\xef\xbb\xbf)?\s*(<[?!].*)?<svg[\s>]", "image/svg+xml"),
    ]
]
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")

PICTURES = frozenset(
    f"image/{name}" for name in ("png", "jpeg", "gif", "webp", "bmp", "tiff", "avif")
)
"""The images that can be decoded here."""


def sniff(head: bytes) -> str:
    head = head[:HEAD_BYTES]
    for signature, media_type in _SIGNATURES:
        if signature.match(head):
            return media_type
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return "text/plain" if is_wide or (head and not _BINARY.search(head)) else UNKNOWN


def is_inert(media_type: str) -> bool:
    """Whether a browser can show it without running anything in it."""
    return media_type in PICTURES or media_type.startswith(("audio/", "video/"))
