"""Reading a bundle's JSON an item at a time, within limits on size, expansion and nesting."""

import codecs
import gzip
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
_NOT_A_BUNDLE = "it is not a Fernery bundle. Bring in other files with memory_ingest."

Progress = Callable[[float], None]


class Entry(NamedTuple):
    section: str
    place: int | None
    """None if the section is not a list, or was passed over."""
    value: Any


def check_header(path: Path, on_progress: Progress) -> None:
    """The format and version come first, unless a program has sorted the keys."""
    header: dict[str, Any] = {}
    for section, _, value in entries(path, ("format", "version"), on_progress, is_bundle=False):
        header |= {section: value} if section in ("format", "version") else {}
        if len(header) == 2:
            break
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


def entries(
    path: Path, wanted: Container[str], on_progress: Progress, *, is_bundle: bool = True
) -> Iterator[Entry]:
    """Each item of the wanted sections, and one empty entry for each other section."""
    if not (size := path.stat().st_size):
        raise InvalidArgument("it is empty.")
    with path.open("rb") as file:
        parser = _Parser(file, size, on_progress)
        try:
            yield from parser.entries(wanted)
        except EOFError:
            raise InvalidArgument("it is cut off. Download or export it again.") from None
        except (gzip.BadGzipFile, zlib.error):
            raise InvalidArgument("its gzip is damaged. Download or export it again.") from None
        except (ijson.JSONError, ValueError, ArithmeticError):
            if not is_bundle:
                raise InvalidArgument(_NOT_A_BUNDLE) from None
            raise InvalidArgument(
                f"its JSON is cut off or damaged, at or after {parser.place}. Export it again."
            ) from None


class _Parser:
    def __init__(self, file: IO[bytes], size: int, on_progress: Progress) -> None:
        self._file, self._size, self._on_progress = file, size, on_progress
        is_gzip = file.read(len(_GZIP)) == _GZIP
        file.seek(0)
        self._plain = gzip.GzipFile(fileobj=file) if is_gzip else file
        self._most = min(
            max(limits.BUNDLE_EXPANSION * size, limits.BUNDLE_FREELY_EXPANDED_BYTES),
            limits.EXPANDED_BYTES,
        )
        self._expanded = self._item_began = self._values = 0
        self.place = "its start"

    def read(self, size: int) -> bytes:
        chunk = self._plain.read(size)
        if not self._expanded:
            chunk = chunk.removeprefix(codecs.BOM_UTF8)
        self._expanded += len(chunk)
        if self._expanded > self._most:
            raise TooLarge(
                f"it unpacks to more than {self._most // 1024**2:,} MB, the limit for its size. "
                "Export it in parts, or send it unzipped."
            )
        if self._expanded - self._item_began > limits.BUNDLE_ITEM_BYTES:
            raise self._too_large()
        self._on_progress(self._file.tell() / self._size)
        return chunk

    def entries(self, wanted: Container[str]) -> Iterator[Entry]:
        self._events = ijson.basic_parse(self, buf_size=_BUFFER_BYTES)
        if next(self._events)[0] != "start_map":
            raise InvalidArgument(_NOT_A_BUNDLE)
        # Read to the very end, where gzip checks its sum.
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

    def _items(self, section: str) -> Iterator[Entry]:
        for place, (event, value) in enumerate(self._events):
            if event == "end_array":
                return
            self._begin(f"{section}[{place}]")
            yield Entry(section, place, self._build(event, value, 0))

    def _begin(self, place: str) -> None:
        self.place, self._item_began, self._values = place, self._expanded, 0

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
            inside.append(self._build(*following, depth + 1))
        if event == "start_array":
            return inside
        return dict(zip(inside[::2], inside[1::2], strict=True))

    def _skip(self, event: str) -> None:
        depth = int(event in _STARTS)
        while depth:
            event, _ = next(self._events)
            depth += (event in _STARTS) - (event in _ENDS)
            self._item_began = self._expanded
            if depth > limits.JSON_NESTING:
                raise self._too_deep()

    def _too_large(self) -> TooLarge:
        return TooLarge(
            f"an item at or after {self.place} passes the limit of "
            f"{limits.BUNDLE_ITEM_BYTES // 1024**2} MB or {limits.BUNDLE_ITEM_VALUES:,} values."
        )

    def _too_deep(self) -> InvalidArgument:
        return InvalidArgument(f"{self.place} is nested more than {limits.NESTING} levels deep.")
