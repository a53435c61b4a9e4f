"""Output that is known by its shape, whatever printed it."""

import json
import re
from collections import Counter
from typing import Any

from fernery.compression.lines import Selection, is_reported, pattern_of

_STRING_CHARS = 200
_TROUBLE = re.compile(r"(?i)error|fail|exception|fatal")


def outline_of_json(text: str, items: int) -> str | None:
    """Long lists and strings are cut, but never an item that speaks of an error."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        return json.dumps(
            _outline(json.loads(text), items), ensure_ascii=False, separators=(",", ":")
        )
    except (ValueError, RecursionError):
        return None


def _outline(value: Any, items: int) -> Any:
    if isinstance(value, str) and len(value) > _STRING_CHARS and not _is_trouble(value):
        return f"{value[:_STRING_CHARS]}… ({len(value)} characters)"
    if isinstance(value, list):
        kept = [_outline(v, items) for n, v in enumerate(value) if n < items or _is_trouble(v)]
        return kept + [f"… {len(value) - len(kept)} more"] * (len(kept) < len(value))
    if isinstance(value, dict):
        pairs = enumerate(value.items())
        fields = {
            k: _outline(v, items) for n, (k, v) in pairs if n < 12 * items or _is_trouble({k: v})
        }
        left = len(value) - len(fields)
        return fields | ({"…": f"{left} more keys"} if left else {})
    return value


def _is_trouble(value: Any) -> bool:
    if isinstance(value, dict):
        return any(
            (each and _TROUBLE.search(key)) or _is_trouble(each) for key, each in value.items()
        )
    if isinstance(value, list):
        return any(map(_is_trouble, value))
    return isinstance(value, str) and bool(_TROUBLE.search(value) or is_reported(value))


def table(selection: Selection) -> bool:
    """CSV, TSV, or columns between bars or spaces: the head, some rows, and their count."""
    lines = [line for line in selection.lines[:200] if line]
    for separator in (",", "\t", ";", r"\|", r" {2,}"):
        widths = Counter(
            len(re.findall(separator, re.sub(r'"[^"]*"', "", x).strip())) for x in lines
        )
        [(width, rows)] = widths.most_common(1) or [(0, 0)]
        if width >= 2 and rows >= 0.8 * len(lines):
            selection.keep_ends(12, 3)
            selection.note(len(selection.lines), f"({len(selection.lines)} rows in all)")
            return True
    return False


def anything(selection: Selection) -> None:
    """Lines that differ only in their numbers are thinned. If that is not enough, the ends stay."""
    counts: Counter[str] = Counter()
    distinct = []
    for place, line in enumerate(selection.lines):
        counts[pattern := pattern_of(line)] += 1
        distinct += [place] * (counts[pattern] <= 3)
    head, tail = selection.most(80), selection.most(60)
    selection.keep(distinct[:head] + distinct[-tail:])
    selection.keep_ends(0, 5)
    selection.keep(place + step for place in sorted(selection.errors)[:20] for step in (-1, 1))
