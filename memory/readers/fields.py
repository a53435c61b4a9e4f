"""Named values, as JSON records and front matter hold them: as lines, times, tags and names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

# Numbers outside 1973 to 2096 are more likely counts, years or offsets than Unix times.
_UNIX_SECONDS = (1e8, 4e9)
_SPELLED = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%Y/%m/%d", "%Y/%m/%d %H:%M:%S")
_NAME_FIELDS = ("name", "display_name", "full_name", "username", "login", "email")


def field_lines(value: Any, path: str = "") -> Iterator[str]:
    """Lines such as "address.city: Oslo". An empty value gives none."""
    if isinstance(value, dict):
        for key, each in value.items():
            yield from field_lines(each, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and any(isinstance(each, dict | list) for each in value):
        for each in value:
            yield from field_lines(each, path)
    else:
        items = value if isinstance(value, list) else [value]
        if text := ", ".join(filter(None, map(_written, items))):
            yield f"{path}: {text}" if path else text


def _written(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value).strip()


def as_label(value: Any) -> str | None:
    return None if isinstance(value, dict | list | bool) else _written(value) or None


def as_name(value: Any) -> str | None:
    if isinstance(value, dict):
        return next(filter(None, (as_label(value.get(key)) for key in _NAME_FIELDS)), None)
    if isinstance(value, list):
        return ", ".join(filter(None, map(as_name, value))) or None
    return as_label(value)


def as_list(value: Any) -> list[str]:
    """Of a list, or of words between commas."""
    items = value.split(",") if isinstance(value, str) else value
    return list(dict.fromkeys(filter(None, map(as_name, items)))) if isinstance(items, list) else []


def as_url(value: Any) -> str | None:
    return value if isinstance(value, str) and re.fullmatch(r"(?i)https?://\S+", value) else None


def as_time(value: Any) -> datetime | None:
    """None for anything that could be read two ways, as 01/02/2024 can."""
    text = (as_label(value) or "").removesuffix(" UTC")
    if re.fullmatch(r"\d{9,}(\.\d+)?", text):
        for seconds in (float(text), float(text) / 1e3, float(text) / 1e6):
            if _UNIX_SECONDS[0] < seconds < _UNIX_SECONDS[1]:
                return datetime.fromtimestamp(seconds, UTC)
        return None
    for read in (_iso, parsedate_to_datetime, _spelled) if text else ():
        with suppress(ValueError, OverflowError, IndexError):
            time = read(text)
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    return None


def _iso(text: str) -> datetime:
    return datetime.fromisoformat(re.sub(r" (?=[+-]\d\d:?\d\d$)", "", text))


def _spelled(text: str) -> datetime:
    for form in _SPELLED:
        with suppress(ValueError):
            return datetime.strptime(text.replace(",", ""), form).replace(tzinfo=UTC)
    raise ValueError(text)
