"""From a caller's arguments to the values of a row."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from core.errors import InvalidArgument
from fernery.secrets import redact_value
from memory.arguments import MemoryFields
from memory.files.attachments import NamedBlob
from memory.index.analysis import Wording
from memory.models import Memory
from memory.text.entities import find_entities

_NOT_FIELDS = frozenset({"id", "redact", "supersedes", "collection", "ttl_days", "attachments"})
_REDACTED_FIELDS = (
    "text",
    "title",
    "url",
    "source",
    "kind",
    "author",
    "tags",
    "entities",
    "metadata",
)
_NEVER_NULL = ("type", "evidence", "pinned", "impersonal", "tags", "metadata", "entities")


@dataclass(slots=True)
class Draft:
    given: dict[str, Any]
    """Only the fields that the caller sent, with secrets taken out."""
    ttl_days: float | None = None
    redacted: list[str] = field(default_factory=list)
    is_derived: bool = False
    is_message: bool = False
    has_own_time: bool = False
    files: list[NamedBlob] | None = None
    """Its attachments, already stored. None if the caller did not speak of them."""

    @property
    def wording(self) -> Wording:
        return Wording(self.given["text"], *map(self.given.get, Wording._fields[1:]))


def make_draft(args: MemoryFields) -> Draft:
    given = {name: getattr(args, name) for name in args.model_fields_set - _NOT_FIELDS}
    kinds: set[str] = set()
    for name in _REDACTED_FIELDS if args.redact else ():
        if given.get(name):
            given[name], found = redact_value(given[name])
            kinds.update(found)
    for name in given.keys() & _NEVER_NULL:
        if given[name] is None:
            given[name] = Memory._meta.get_field(name).get_default()  # type: ignore[union-attr]
    if "tags" in given:
        given["tags"] = list(dict.fromkeys(given["tags"]))
    if "valid_until" in given:
        given["stated_until"] = given.pop("valid_until")
    return Draft(given, args.ttl_days, sorted(kinds))


def values_for_new(draft: Draft, now: datetime) -> dict[str, Any]:
    values = dict(draft.given)
    values["at"] = values.get("at") or now
    values["valid_from"] = values.get("valid_from") or values["at"]
    values["stated_until"] = values["valid_until"] = _end(draft, values["valid_from"], now, None)
    values["entities"] = _entities(values.get("entities", []), values["text"], values.get("title"))
    return values


def values_for_update(draft: Draft, memory: Memory, now: datetime) -> dict[str, Any]:
    """Omitted fields stay. Null clears a field, or puts it back to its default."""
    values = dict(draft.given)
    values["at"] = values.get("at", memory.at) or memory.recorded_at
    # A start that was only ever a mistaken, future `at` must not go on hiding the memory.
    start = None if memory.valid_from == memory.at > now else memory.valid_from
    values["valid_from"] = values.get("valid_from", start) or values["at"]
    values["stated_until"] = _end(draft, values["valid_from"], now, memory.stated_until)
    if values.keys() & {"text", "title", "entities"}:
        found_before = _entities([], memory.text, memory.title)
        named = values.get("entities", [e for e in memory.entities if e not in found_before])
        text, title = values.get("text", memory.text), values.get("title", memory.title)
        values["entities"] = _entities(named, text, title)
    return values


def _end(draft: Draft, start: datetime, now: datetime, kept: datetime | None) -> datetime | None:
    if draft.ttl_days is not None:
        try:
            return max(start, now) + timedelta(days=draft.ttl_days)
        except OverflowError:
            raise InvalidArgument("ttl_days reaches past the year 9999.") from None
    end: datetime | None = draft.given.get("stated_until", kept)
    if end is not None and end <= start:
        raise InvalidArgument(
            f"valid_until ({end.isoformat()}) must be later than valid_from ({start.isoformat()}), "
            "which is `at`, or now, unless you give it."
        )
    return end


def _entities(named: list[str], text: str, title: str | None) -> list[str]:
    distinct: dict[str, str] = {}
    for name in [*named, *find_entities(text), *(find_entities(title) if title else ())]:
        distinct.setdefault(name.casefold(), name)
    return list(distinct.values())
