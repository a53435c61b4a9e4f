"""What the chat readers share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from memory.readers.base import Reading, Record

Item = dict[str, Any]
EARLIEST = datetime.min.replace(tzinfo=UTC)
_MILLISECONDS_FROM = 1e11


def read_each(
    items: Iterable[Any], read: Callable[[Item], Iterable[Record]], reading: Reading, what: str
) -> Iterator[Record]:
    """An item that is not shaped as its app writes it is left out, and the others are read."""
    malformed, first = 0, 0
    for number, item in enumerate(items, 1):
        try:
            records = list(read(item))
        except (AttributeError, LookupError, TypeError, ValueError):
            malformed, first = malformed + 1, first or number
        else:
            yield from records
    if malformed:
        reading.warn(f"Malformed {what} left out: {malformed:,} (the first is number {first}).")


def turn(app: str, role: str, thread: str, title: Any, at: datetime | None) -> Record:
    """A message of the "user" or the "assistant", still without its text and id."""
    return Record(
        text="",
        type="episodic",
        kind="message",
        title=" ".join(string(title).split()) or None,
        author=role,
        thread=thread,
        at=at,
        metadata={"role": role, "app": app},
        scope=thread,
    )


def branch(
    parents: Mapping[str, Any], times: Mapping[str, datetime | None], leaf: Any
) -> list[str]:
    """The visible chat in a tree of edits and retries: down to `leaf`, or to the newest leaf."""
    if leaf not in parents:
        inner = set(parents.values())
        leaves = [node for node in parents if node not in inner] or list(parents)
        leaf = max(reversed(leaves), key=lambda node: times[node] or EARLIEST, default=None)
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(reversed(path))


def moment(value: Any) -> datetime | None:
    """From Unix seconds or milliseconds, or from ISO 8601."""
    with suppress(TypeError, ValueError, OverflowError, OSError):
        seconds = float(value)
        seconds /= 1000 if seconds > _MILLISECONDS_FROM else 1
        return datetime.fromtimestamp(seconds, UTC) if seconds > 0 else None
    with suppress(TypeError, ValueError, OverflowError):
        at = datetime.fromisoformat(value)
        return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
    return None


def string(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def objects(value: Any) -> list[Item]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def paragraphs(texts: Iterable[Any]) -> str:
    return "\n\n".join(filter(None, map(string, texts)))


def digest(*values: Any) -> str:
    """An id for what the export gives none."""
    return sha256(repr(values).encode()).hexdigest()[:16]
