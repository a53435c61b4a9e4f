"""Reading a bundle's JSON an item at a time, within limits on size, expansion and nesting."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable, Container, Iterator
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, NamedTuple

import ijson

from core import limits
from core.errors import InvalidArgument, TooLarge
from memory.bundles.items import FORMAT, VERSION

_GZIP = b"\x1f\x8b"
# The parser reads a string again for each buffer that it spans.
_BUFFER_BYTES = 512 * 1024
_DEPTH = limits.NESTING + 2
_STARTS, _ENDS = ("start_map", "start_array"), ("end_map", "end_array")
_HEADER = ("format", "version")
_BAD_JSON = (ijson.JSONError, ValueError, ArithmeticError)
_ALL_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_ENDLESS = b"0" * 4000
_NOT_A_BUNDLE = (
    "it is not a Fernery bundle, or mem0's export. Bring in other files with memory_ingest."
)

Progress = Callable[[float], None]


class Entry(NamedTuple):
    section: str
    place: int | None
    """None if the section is not a list, or was passed over."""
    value: Any


def entries(path: Path, wanted: Container[str], on_progress: Progress) -> Iterator[Entry]:
    """Each item of the wanted sections, and one empty entry for each other section."""
    if not path.stat().st_size:
        raise InvalidArgument("it is empty.")
    with path.open("rb") as file:
        try:
            is_exact = not _has_endless_digits(_Unpacked(file, lambda _: on_progress(0)))
        except EOFError:
            raise InvalidArgument("it is cut off. Download or export it again.") from None
        except (gzip.BadGzipFile, zlib.error):
            raise InvalidArgument("its gzip is damaged. Download or export it again.") from None
        _check_header(_Parser(_Unpacked(file, lambda _: on_progress(0)), is_exact=is_exact))
        parser = _Parser(_Unpacked(file, on_progress), is_exact=is_exact)
        try:
            yield from parser.entries(wanted)
        except _BAD_JSON:
            raise parser.damaged() from None


def _has_endless_digits(unpacked: "_Unpacked") -> bool:
    """ijson's C code does not survive a whole number that Python refuses as too long to convert.

    This reads to the end, so a bundle that is cut off or expands too far is refused early.
    """
    found, tail = False, b""
    while chunk := unpacked.read(_BUFFER_BYTES):
        digits = tail + chunk.translate(_ALL_ZEROS)
        found, tail = found or _ENDLESS in digits, digits[-len(_ENDLESS) :]
    return found


def _check_header(parser: "_Parser") -> None:
    """The format and version come first, unless a program has sorted the keys."""
    header: dict[str, Any] = {}
    try:
        for section, _, value in parser.entries(_HEADER):
            header |= {section: value} if section in _HEADER else {}
            if len(header) == len(_HEADER):
                break
    except _BAD_JSON:
        if header.get("format") == FORMAT:
            raise parser.damaged() from None
    version = header.get("version")
    if header.get("format") != FORMAT:
        raise InvalidArgument(_NOT_A_BUNDLE)
    if type(version) is not int or version < 1:
        raise InvalidArgument(f"it has no valid version. This server reads version {VERSION}.")
    if version > VERSION:
        raise InvalidArgument(
            f"it is a version {version} bundle, and this server reads up to version {VERSION}. "
            "Upgrade Fernery."
        )


class _Unpacked:
    """A file's JSON from its start, whether or not it is gzipped."""

    def __init__(self, file: IO[bytes], on_progress: Progress) -> None:
        self._file, self._size, self._on_progress = file, file.seek(0, io.SEEK_END), on_progress
        file.seek(0)
        is_gzip = file.read(len(_GZIP)) == _GZIP
        file.seek(0)
        self._plain = gzip.GzipFile(fileobj=file) if is_gzip else file
        self._most = min(
            max(limits.BUNDLE_EXPANSION * self._size, limits.BUNDLE_FREELY_EXPANDED_BYTES),
            limits.EXPANDED_BYTES,
        )
        self.given = 0

    def read(self, size: int) -> bytes:
        chunk = self._plain.read(size)
        if not self.given:
            chunk = chunk.removeprefix(codecs.BOM_UTF8)
        self.given += len(chunk)
        if self.given > self._most:
            raise TooLarge(
                f"it unpacks to more than {self._most // 1024**2:,} MB, the limit for its size. "
                "Export it in parts, or send it unzipped."
            )
        self._on_progress(self._file.tell() / self._size)
        return chunk


class _Parser:
    def __init__(self, unpacked: _Unpacked, *, is_exact: bool) -> None:
        """Unless it `is_exact`, a whole number must fit in 63 bits."""
        self._unpacked = unpacked
        self._begin("its start")
        self._events = ijson.basic_parse(self, buf_size=_BUFFER_BYTES, use_float=not is_exact)

    def read(self, size: int) -> bytes:
        if self._unpacked.given - self._item_began > limits.BUNDLE_ITEM_BYTES:
            raise self._too_large()
        return self._unpacked.read(size)

    def entries(self, wanted: Container[str]) -> Iterator[Entry]:
        if next(self._events)[0] != "start_map":
            raise InvalidArgument(_NOT_A_BUNDLE)
        for section in (name for event, name in self._events if event == "map_key"):
            self._begin(section[:60])
            event, value = next(self._events)
            if section not in wanted:
                self._skip(event)
                yield Entry(section, None, None)
            elif event != "start_array":
                yield Entry(section, None, self._build(event, value, 0))
            else:
                yield from self._items(section)

    def damaged(self) -> InvalidArgument:
        return InvalidArgument(
            f"its JSON is cut off or damaged, at or after {self._place}. Export it again."
        )

    def _items(self, section: str) -> Iterator[Entry]:
        for place, (event, value) in enumerate(self._events):
            if event == "end_array":
                return
            self._begin(f"{section}[{place}]")
            yield Entry(section, place, self._build(event, value, 0))

    def _begin(self, place: str) -> None:
        self._place, self._item_began, self._values = place, self._unpacked.given, 0

    def _build(self, event: str, value: Any, depth: int) -> Any:
        self._values += 1
        if self._values > limits.BUNDLE_ITEM_VALUES:
            raise self._too_large()
        if event not in _STARTS:
            return float(value) if isinstance(value, Decimal) else value
        if depth >= _DEPTH:
            raise self._too_deep()
        inside = []
        while (following := next(self._events))[0] not in _ENDS:
            inside.append(self._build(following[0], following[1], depth + 1))
        if event == "start_array":
            return inside
        return dict(zip(inside[::2], inside[1::2], strict=True))

    def _skip(self, event: str) -> None:
        depth = int(event in _STARTS)
        while depth:
            event, _ = next(self._events)
            depth += (event in _STARTS) - (event in _ENDS)
            self._item_began = self._unpacked.given
            if depth > limits.JSON_NESTING:
                raise self._too_deep()

    def _too_large(self) -> TooLarge:
        return TooLarge(
            f"an item at or after {self._place} passes the limit of "
            f"{limits.BUNDLE_ITEM_BYTES // 1024**2} MB or {limits.BUNDLE_ITEM_VALUES:,} values."
        )

    def _too_deep(self) -> InvalidArgument:
        return InvalidArgument(f"{self._place} is nested more than {limits.NESTING} levels deep.")
