"""A file among a tool's arguments: base64 in JSON, or a part of a multipart body."""

import base64
import binascii
import hashlib
import io
import re
from dataclasses import dataclass
from functools import cached_property
from typing import IO, Annotated, Any

from pydantic import PlainValidator, WithJsonSchema

from core import limits

_DATA_URL = re.compile(r"data:[^,]{0,200};base64,")
_URL_SAFE = str.maketrans("-_", "+/", " \t\r\n")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f]")


@dataclass(frozen=True)
class Upload:
    file: IO[bytes]
    name: str | None = None

    @cached_property
    def size(self) -> int:
        return self.file.seek(0, io.SEEK_END)

    @cached_property
    def sha256(self) -> str:
        return hashlib.file_digest(self.rewound(), "sha256").hexdigest()  # type: ignore[call-overload]

    def rewound(self) -> IO[bytes]:
        self.file.seek(0)
        return self.file


def file_name(path: str) -> str:
    """The last part of a path from any system."""
    name = _CONTROLS.sub("", path).replace("\\", "/").rstrip("/").rpartition("/")[2].strip()
    return name[-limits.NAME_CHARS :] or "file"


def _as_upload(given: Any) -> Upload:
    if isinstance(given, Upload):
        return given
    if not isinstance(given, str):
        raise ValueError("must be the file's bytes in base64")
    prefix = _DATA_URL.match(given)
    letters = given[prefix.end() if prefix else 0 :].translate(_URL_SAFE).rstrip("=")
    try:
        decoded = base64.b64decode(letters + "=" * (-len(letters) % 4), validate=True)
    except (binascii.Error, ValueError):
        raise ValueError("is not base64. Encode the file's bytes; a path is never read") from None
    return Upload(io.BytesIO(decoded))


FileData = Annotated[Upload, PlainValidator(_as_upload), WithJsonSchema({"type": "string"})]
