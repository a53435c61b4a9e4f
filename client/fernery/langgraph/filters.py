"""LangGraph's filters. The server narrows by those that it can judge, and all are checked here."""

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}
_LONGEST = 200
_MOST_SENT = 40


def check(wanted: Any) -> None:
    """Refuses an unknown operator, even if no item would have been put to it."""
    if isinstance(wanted, Mapping):
        for name, inner in wanted.items():
            if _has_operators(wanted) and name not in ("$eq", "$ne", *_ORDERINGS):
                raise ValueError(f"Unsupported operator: {name}")
            if not _has_operators(wanted):
                check(inner)


def passes(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, Mapping) and _has_operators(wanted):
        return all(_compares(value, sign, other) for sign, other in wanted.items())
    if isinstance(wanted, Mapping):
        return isinstance(value, dict) and all(passes(value.get(n), w) for n, w in wanted.items())
    if isinstance(wanted, list | tuple):
        is_alike = isinstance(value, list) and len(value) == len(wanted)
        return is_alike and all(map(passes, value, wanted))
    return bool(value == wanted)


def filterable(value: Mapping[str, Any]) -> dict[str, Any]:
    """What is stored beside a value, for the server to filter by."""
    fields = {name: each for name, each in value.items() if _is_plain_name(name)}
    return {
        "words": {name: each for name, each in fields.items() if _is_plain(each)},
        "numbers": {name: n for name, each in fields.items() if (n := _number(each)) is not None},
    }


def narrowing(wanted: Mapping[str, Any]) -> dict[str, Any]:
    """A `where` that all pass which pass `wanted`."""
    where: dict[str, dict[str, Any]] = {}
    tests = [
        (name, sign, other)
        for name, test in wanted.items()
        for sign, other in (test if isinstance(test, Mapping) else {"$eq": test}).items()
        if _is_plain_name(name)
    ]
    for name, sign, other in tests[:_MOST_SENT]:
        if sign in ("$eq", "$ne") and _is_plain(other):
            where.setdefault(f"words.{name}", {})[sign[1:]] = other
        elif sign in _ORDERINGS and isinstance(other, str):
            continue  # "2024" is a number, and yet "2024-05-01" is ordered against it as text.
        elif sign in ("$eq", *_ORDERINGS) and (number := _number(other)) is not None:
            where.setdefault(f"numbers.{name}", {})[sign[1:]] = number
    return where


def _has_operators(wanted: Mapping[str, Any]) -> bool:
    return any(name.startswith("$") for name in wanted)


def _compares(value: Any, sign: str, other: Any) -> bool:
    if sign in ("$eq", "$ne"):
        return bool(value == other) == (sign == "$eq")
    left, right = _number(value), _number(other)
    if left is not None and right is not None:
        return _ORDERINGS[sign](left, right)
    # Such as dates.
    return isinstance(value, str) and isinstance(other, str) and _ORDERINGS[sign](value, other)


def _number(value: Any) -> float | None:
    try:
        return number if math.isfinite(number := float(value)) else None
    except (TypeError, ValueError, OverflowError):
        return None


def _is_plain(value: Any) -> bool:
    return isinstance(value, str) and len(value) <= _LONGEST and value.isprintable()


def _is_plain_name(name: Any) -> bool:
    return _is_plain(name) and "." not in name
