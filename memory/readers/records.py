"""JSON and JSON Lines: a memory for each record."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

from memory.readers.base import Document, Reading, Record
from memory.readers.fields import as_label, as_list, as_name, as_time, as_url, field_lines
from memory.readers.jsonstream import TEXT_FIELDS, json_items
from memory.readers.splitting import Block, split_blocks

T = TypeVar("T")

_RECORD_CHARS = 20_000
_PIECE_CHARS = 1_500
_METADATA_FIELDS = 50
_METADATA_VALUE_CHARS = 200
_TYPES = ("semantic", "episodic", "procedural")
_EVIDENCE = ("direct", "inferred", "manual", "system")
_TIME_FIELDS = ("at", "date", "created_at", "timestamp", "createdAt")
_EXPORT_SIGNS = {"recorded_at", "valid_from", "status", "text"}


def read(document: Document, reading: Reading) -> Iterator[Record]:
    items = json_items(document, reading, rest=True)
    first = list(islice(items, 2))
    most_chars = _PIECE_CHARS if len(first) == 1 else _RECORD_CHARS
    for item in chain(first, items):
        if not _is_exported(item):
            yield from _records(item, document.stem, most_chars)
        elif item["status"] in ("current", "archived", None):
            yield _record(item, None)
        else:
            reading.warn(
                f"{document.name}: memories that are no longer current were left out. "
                "A bundle keeps them."
            )


def _is_exported(item: Any) -> bool:
    return isinstance(item, dict) and item.keys() >= _EXPORT_SIGNS


def _text_field(item: dict[str, Any]) -> str | None:
    texts = (key for key in TEXT_FIELDS if isinstance(item.get(key), str))
    return next((key for key in texts if item[key].strip()), None)


def _records(value: Any, title: str, most_chars: int) -> Iterator[Record]:
    """One for a value that fits; a larger one is taken apart by its keys or items."""
    lines = list(field_lines(value))
    fits = sum(map(len, lines)) <= most_chars
    if not lines:
        return
    if isinstance(value, dict) and (fits or _text_field(value)):
        yield _record(value, title)
    elif isinstance(value, dict):
        small = {}
        for key, each in value.items():
            if _is_section(each):
                yield from _records(each, f"{title} › {key}", _PIECE_CHARS)
            else:
                small[key] = each
        yield from split_blocks(map(Block, field_lines(small)), Record(text="", title=title))
    elif isinstance(value, list) and _is_section(value):
        for each in value:
            yield from _records(each, title, _RECORD_CHARS)
    else:
        yield from split_blocks([Block("\n".join(lines))], Record(text="", title=title))


def _is_section(value: Any) -> bool:
    if isinstance(value, list):
        return any(isinstance(each, dict) for each in value)
    return isinstance(value, dict)


def _record(item: dict[str, Any], title: str | None) -> Record:
    others = dict(item)

    def take(convert: Callable[[Any], T | None], *names: str) -> T | None:
        for name in names:
            if name in others and (value := convert(others[name])):
                # An object says more than the one name that is taken from it.
                if not _is_section(others[name]):
                    del others[name]
                return value
        return None

    record = Record(
        text="",
        kind="record",
        title=take(as_label, "title") or title,
        author=take(as_name, "author"),
        at=take(as_time, *_TIME_FIELDS),
        url=take(as_url, "url"),
        tags=take(as_list, "tags") or [],
        external_id=take(as_label, "external_id", "id"),
    )
    if not (text_field := _text_field(item)):
        record.text = "\n".join(field_lines(item))
        record.metadata = _filterable(others)
        return record
    text = others.pop(text_field).strip()
    record.thread = take(as_label, "thread")
    record.kind = take(as_label, "kind") or record.kind
    record.type = take(_one_of(_TYPES), "type") or record.type
    record.evidence = take(_one_of(_EVIDENCE), "evidence") or "direct"
    record.page = take(_as_page, "page")
    metadata = others.pop("metadata") if isinstance(others.get("metadata"), dict) else {}
    if _is_exported(item):
        # The rest tells how it was stored, not what it says.
        others = {}
    record.metadata = _filterable(others) | metadata
    record.text = "\n\n".join(filter(None, [text, "\n".join(field_lines(others))]))
    return record


def _one_of(choices: tuple[str, ...]) -> Callable[[Any], str | None]:
    return lambda value: value if value in choices else None


def _as_page(value: Any) -> int | None:
    return value if type(value) is int and 0 < value < 1_000_000 else None


def _filterable(fields: dict[str, Any]) -> dict[str, Any]:
    """The short, plain values, for `where` to filter on."""
    plain = (
        (key, value)
        for key, value in fields.items()
        if isinstance(value, str | int | float) and len(f"{key}{value}") <= _METADATA_VALUE_CHARS
    )
    return dict(islice(plain, _METADATA_FIELDS))
