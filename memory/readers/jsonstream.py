"""The items of a JSON or JSON Lines file, one at a time, however large the file is."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from math import isfinite
from typing import Any, TextIO

from core import limits
from memory.readers.base import Document, Reading, Unreadable
from memory.readers.decoding import open_text, share_read, tidy

TEXT_FIELDS = ("text", "content", "body")
_WRAPPERS = ("conversations", "memories", "records", "items", "results", "entries", "rows", "data")
_CHUNK_CHARS = 1024 * 1024
_HELD_CHARS = 16 * 1024 * 1024
"""An array inside an object is its main one, whatever its name, once it is this long."""
_TOKEN_CHARS = 32
_NAMED_LINES = 10
_DECODER = json.JSONDecoder(strict=False)
_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_SURROGATES = re.compile("[\ud800-\udfff]")
_CUT_OFF = "it is cut off before its end. Export or download it again."
_TOO_DEEP = f"it is nested more than {limits.JSON_NESTING} levels deep. Flatten it."


def json_items(
    document: Document, reading: Reading | None = None, *, rest: bool = False
) -> Iterator[Any]:
    """The items of an array, of JSON Lines or of an object's main array, or else the one object.

    With `reading`, progress is reported, and a bad line is a warning instead of a refusal.
    With `rest`, the fields that stand beside a main array come last, as one more object.
    """
    # Composing would join an accent to the n of a "\n" before it, so strings are composed later.
    with open_text(document, composed=False) as text:
        try:
            in_lines = _is_in_lines(text)
            text.seek(0)
            for item in _lines(text, document, reading) if in_lines else _values(text, rest=rest):
                if reading:
                    reading.progress(document, share_read(text, document))
                yield _clean(item, 0)
        except RecursionError:
            raise Unreadable(_TOO_DEEP) from None


def _clean(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return tidy(value if value.isascii() else _SURROGATES.sub("\ufffd", value))
    if isinstance(value, float):
        return value if isfinite(value) else None
    if not isinstance(value, dict | list):
        return value
    if depth >= limits.JSON_NESTING:
        raise Unreadable(_TOO_DEEP)
    if isinstance(value, list):
        return [_clean(each, depth + 1) for each in value]
    return {_clean(key, 0): _clean(each, depth + 1) for key, each in value.items()}


def _is_in_lines(text: TextIO) -> bool:
    lines = filter(str.strip, iter(lambda: text.readline(_HELD_CHARS), ""))
    first, second = next(lines, "").strip(), next(lines, "")
    if not second:
        return False
    opens_more = first.endswith(("[", "{", ",", ":")) or first.startswith("[")
    return _is_whole(first) or (not opens_more and second.startswith("{") and _is_whole(second))


def _is_whole(line: str) -> bool:
    with suppress(ValueError):
        _DECODER.decode(line)
        return True
    return False


def _lines(text: TextIO, document: Document, reading: Reading | None) -> Iterator[Any]:
    bad = 0
    for number, line in enumerate(text, start=1):
        if not (start := _NOT_SPACE.search(line)):
            continue
        try:
            yield _DECODER.decode(line[start.start() :].rstrip().removesuffix(","))
        except ValueError:
            cause = "is not valid JSON" if line.endswith("\n") else "is cut off or not valid JSON"
            if not reading:
                raise Unreadable(f"line {number} {cause}. Mend or remove it.") from None
            if (bad := bad + 1) <= _NAMED_LINES:
                reading.warn(f"{document.name}: line {number} {cause}, and was left out.")
    if reading and bad > _NAMED_LINES:
        reading.warn(f"{document.name}: {bad:,} lines in all were left out.")


class _Cursor:
    """Reads JSON a mark or a whole value at a time, holding little more than that value."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._held = ""
        self._at = 0
        self._chars_before = 0
        self._lines_before = 0

    @property
    def position(self) -> int:
        return self._chars_before + self._at

    def peek(self) -> str:
        while not (found := _NOT_SPACE.search(self._held, self._at)):
            self._at = len(self._held)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def take(self, mark: str) -> None:
        if (found := self.peek()) != mark:
            raise self._invalid(self._at) if found else Unreadable(_CUT_OFF)
        self._at += 1

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._held, self._at)
            except json.JSONDecodeError as error:
                near_end = error.pos > len(self._held) - _TOKEN_CHARS
                in_string = error.msg.startswith("Unterminated string")
                if (near_end or in_string) and self._read_more():
                    continue
                if in_string or re.fullmatch(r"[\w.+\\-]*\s*", self._held[error.pos :]):
                    raise Unreadable(_CUT_OFF) from None
                raise self._invalid(error.pos) from None
            except ValueError:
                raise self._invalid(self._at) from None
            # A number at the end of what is held may go on.
            if end < len(self._held) - _TOKEN_CHARS or not self._read_more():
                self._at = end
                return value

    def members(self, marks: str) -> Iterator[None]:
        """Stops before each member of an array or object, for the caller to read it."""
        opening, closing = marks[0], marks[1]
        self.take(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.take(",")
        self.take(closing)

    def _read_more(self) -> bool:
        more = self._text.read(max(_CHUNK_CHARS, len(self._held) - self._at))
        if more:
            self._chars_before += self._at
            self._lines_before += self._held.count("\n", 0, self._at)
            self._held, self._at = self._held[self._at :] + more, 0
        return bool(more)

    def _invalid(self, at: int) -> Unreadable:
        line = self._lines_before + self._held.count("\n", 0, at) + 1
        near = self._held[at : at + _TOKEN_CHARS].partition("\n")[0]
        return Unreadable(f"it is not valid JSON at line {line}, near {near!r}. Mend it there.")


def _values(text: TextIO, *, rest: bool) -> Iterator[Any]:
    cursor = _Cursor(text)
    while mark := cursor.peek():
        if mark == "[":
            yield from (cursor.value() for _ in cursor.members("[]"))
        elif mark == "{":
            yield from _unwrapped(cursor, rest=rest)
        else:
            yield cursor.value()


def _unwrapped(cursor: _Cursor, *, rest: bool) -> Iterator[Any]:
    fields: dict[str, Any] = {}
    is_wrapper = False
    for _ in cursor.members("{}"):
        key = str(cursor.value())
        cursor.take(":")
        if cursor.peek() != "[":
            fields[key] = cursor.value()
            continue
        start = cursor.position
        held = fields[key] = []
        for _ in cursor.members("[]"):
            held.append(cursor.value())
            if cursor.position - start > _HELD_CHARS:
                is_wrapper = True
                fields.pop(key, None)
                yield from held
                held.clear()
    if not is_wrapper and (main := _main_array(fields)) is not None:
        is_wrapper = True
        yield from fields.pop(main)
    if not is_wrapper or (rest and fields):
        yield fields


def _main_array(fields: dict[str, Any]) -> str | None:
    if any(isinstance(fields.get(name), str) for name in TEXT_FIELDS):
        return None
    for name in fields if len(fields) == 1 else _WRAPPERS:
        items = fields.get(name)
        if isinstance(items, list) and all(isinstance(item, dict) for item in items):
            return name
    return None
