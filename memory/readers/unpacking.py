"""Opening zip, tar and compressed files within the limits. A member's name is never a path."""

import bz2
import gzip
import lzma
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from core import limits
from memory.readers.base import Document, OverLimit, Reading, Unreadable

LOCKED = "it is locked with a password. Save a copy without one."
CUT_OFF = "it is cut off or damaged. Download or save it again."
DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    ValueError,
    OverflowError,
    NotImplementedError,
)
"""What the standard library raises on bad bytes."""

_CHUNK_BYTES = 1024**2
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_COMPRESSIONS: list[tuple[re.Pattern[bytes], Callable[[Path], Any]]] = [
    (re.compile(rb"\x1f\x8b\x08"), gzip.open),
    (re.compile(rb"BZh[1-9]1AY&SY"), bz2.open),
    (re.compile(rb"\xfd7zXZ\x00"), lzma.open),
]
_CLUTTER = re.compile(
    r"(^|/)(__MACOSX|__pycache__|node_modules|\.(git|hg|svn|obsidian|trash|venv|idea|vscode))/"
    r"|(^|/)(\.DS_Store|Thumbs\.db|desktop\.ini|\.localized|\.env(\.[^/]*)?|(\._|~\$)[^/]*)$",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def chunks(self, size: int = _CHUNK_BYTES) -> Iterator[bytes]:
        """No more than its declared size: zipfile and tarfile both stop there."""
        return _chunks(self.open, size)

    def head(self, size: int) -> bytes:
        """Nothing if it cannot be read, which whoever reads all of it will report."""
        with suppress(Unreadable):
            return next(self.chunks(size), b"")
        return b""

    def unpack(self, reading: Reading) -> Path:
        return _save(self.chunks(), reading)


@contextmanager
def open_zip(document: Document, reading: Reading) -> Iterator[zipfile.ZipFile]:
    """Refuses a zip that is cut off, locked or too large unpacked, by its directory alone."""
    with list_zip(document.path) as archive:
        filled = [info for info in archive.infolist() if info.file_size]
        total = sum(info.file_size for info in filled)
        reading.expand(total, files=0)
        _check_ratio(total, document.path.stat().st_size)
        for info in filled:
            _check_ratio(info.file_size, info.compress_size)
        yield archive


@contextmanager
def list_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """For looking at names and first bytes: nothing is counted as unpacked."""
    _check_count(_declared_count(path))
    try:
        archive = zipfile.ZipFile(path)
    except DAMAGE as error:
        raise Unreadable(CUT_OFF) from error
    with archive:
        infos = archive.infolist()
        _check_count(len(infos))
        # A zip cut off just after a zip inside it would pass for that one.
        if min((info.header_offset for info in infos), default=0) not in (0, 4):
            raise Unreadable(CUT_OFF)
        filled = [info for info in infos if info.file_size]
        if filled and all(info.flag_bits & _ENCRYPTED for info in filled):
            raise Unreadable(LOCKED)
        yield archive


def zip_members(archive: zipfile.ZipFile) -> list[Member]:
    return _tidy(
        Member(_zip_name(info), info.file_size, partial(_open_member, archive, info))
        for info in archive.infolist()
        if not stat.S_ISLNK(info.external_attr >> 16)
    )


@contextmanager
def open_tar(document: Document, reading: Reading) -> Iterator[list[Member]]:
    with document.path.open("rb") as file:
        members = []
        try:
            archive = tarfile.TarFile(fileobj=file, errors="replace")
            for count, info in enumerate(archive, 1):
                _check_count(count)
                if info.isfile() and not info.issparse():
                    opener: Callable[[], Any] = partial(archive.extractfile, info)
                    members.append(Member(info.name, info.size, opener))
            # tarfile takes a cut or a bad header between two members for the end.
            file.seek(archive.offset)
            if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise Unreadable(CUT_OFF)
        except DAMAGE as error:
            raise Unreadable(CUT_OFF) from error
        yield _tidy(members)


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08"))


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]


def is_compressed(head: bytes) -> bool:
    return any(sign.match(head) for sign, _ in _COMPRESSIONS)


def read_head(path: Path, size: int = tarfile.BLOCKSIZE) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def inflate(path: Path, size: int = _CHUNK_BYTES) -> Iterator[bytes]:
    """The contents of a gzip, bzip2 or xz file."""
    head = read_head(path)
    opener = next(opener for sign, opener in _COMPRESSIONS if sign.match(head))
    return _chunks(partial(opener, path), size)


def decompress(document: Document, reading: Reading) -> Path:
    """These formats declare no size, so what comes out is counted as it comes."""
    packed = document.path.stat().st_size

    def counted() -> Iterator[bytes]:
        size = 0
        for chunk in inflate(document.path):
            size += len(chunk)
            reading.expand(len(chunk), files=0)
            _check_ratio(size, packed)
            yield chunk

    return _save(counted(), reading)


def _chunks(opener: Callable[[], IO[bytes]], size: int) -> Iterator[bytes]:
    try:
        with opener() as file:
            while chunk := file.read(size):
                yield chunk
    except NotImplementedError as error:
        raise Unreadable("it is packed in an uncommon way. Zip it again with Deflate.") from error
    except DAMAGE as error:
        raise Unreadable(CUT_OFF) from error


def _save(chunks: Iterable[bytes], reading: Reading) -> Path:
    path = reading.new_path()
    try:
        with path.open("wb") as file:
            for chunk in chunks:
                file.write(chunk)
                reading.on_progress(None)
    except Unreadable:
        path.unlink()
        raise
    return path


def _open_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise Unreadable(LOCKED)
    return archive.open(info)


def _zip_name(info: zipfile.ZipInfo) -> str:
    if not info.flag_bits & _UTF8_NAME:
        # macOS and Slack write UTF-8 without saying so.
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


def _tidy(members: Iterable[Member]) -> list[Member]:
    """The files worth reading, named and ordered alike whatever packed them."""
    kept = []
    for member in members:
        name = unicodedata.normalize("NFC", member.name).replace("\\", "/")
        if not name.endswith("/") and not _CLUTTER.search(name):
            steps = [step for step in name.split("/") if step not in ("", ".", "..")]
            kept.append(Member("/".join(steps) or "unnamed", member.size, member.open))
    return sorted(kept, key=lambda member: member.name)


def _declared_count(path: Path) -> int:
    """From the Zip64 end record, as listing millions of entries is itself slow."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 98))
        end = file.read()
    return int.from_bytes(end[32:40], "little") if end.startswith(b"PK\x06\x06") else 0


def _check_count(count: int) -> None:
    if count > limits.ARCHIVE_FILES:
        raise OverLimit(
            f"it holds more than {limits.ARCHIVE_FILES:,} files. Send it in smaller parts."
        )


def _check_ratio(size: int, packed: int) -> None:
    if size > limits.EXPANSION_FREE_BYTES and size > packed * limits.EXPANSION_RATIO:
        raise OverLimit(
            f"it unpacks to more than {limits.EXPANSION_RATIO} times its size. "
            "If its contents are real, send them unpacked."
        )
