"""Tells the files that are plainly not worth sending. The server judges all the others."""

import mimetypes
import re
from pathlib import Path

_HEAD_BYTES = 4096
# How the binary formats that the server reads begin, so that they need no extension.
_READABLE = re.compile(
    rb"%PDF|PK\x03\x04|\xd0\xcf\x11\xe0|\x1f\x8b|BZh|\xfd7zXZ|.{257}ustar"  # documents and archives
    rb"|\xff\xfe|\xfe\xff|\0\0\xfe\xff|([ -~\s]\0){8}|(\0[ -~\s]){8}"  # UTF-16 and UTF-32
    rb"|\xff\xd8|\x89PNG|GIF8|II\*\0|MM\0\*"  # images
    rb"|\xff[\xe2-\xfd]|RIFF|ID3|fLaC|OggS|FORM|\x1a\x45\xdf\xa3|....(ftyp|moov)",  # recordings
    re.DOTALL,
)
_DOCUMENTS = {".pdf", ".epub", ".docx", ".pptx", ".xlsx", ".xls", ".ods", ".zip", ".md", ".json"}
# These look like something readable, as zips or by their media type, and hold programs.
_PACKAGES = {".jar", ".war", ".whl", ".egg", ".apk", ".aar", ".nupkg", ".npz", ".pt", ".ico"}


def is_binary(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in _PACKAGES:
        return True
    # A damaged document is sent, so that its owner hears what is wrong with it.
    kind = (mimetypes.guess_type(path)[0] or "").partition("/")[0]
    if suffix in _DOCUMENTS or kind in ("text", "message", "image", "audio", "video"):
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return b"\0" in head and not _READABLE.match(head)
