"""mem0's filters, as one SQL condition on a memory row named `m`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from psycopg.types.json import Jsonb

from core import limits
from core.arguments import parse_time
from core.errors import InvalidArgument, TooLarge
from memory.mem0_scopes import ENTITIES, part

ANY = "*"
_SIGNS = {"eq": "=", "ne": "<>", "gt": ">", "gte": ">=", "lt": "<", "lte": "<="}
_OPERATORS = (*_SIGNS, "in", "nin", "contains", "icontains")
_TIMES = {"created_at": "m.at", "timestamp": "m.at", "updated_at": "m.revised_at"}
_FIELDS = (*ENTITIES, *_TIMES, "categories", "metadata", "keywords", "memory_ids")
_IN_COLLECTIONS = """m.collection_id = ANY(ARRAY(
    SELECT id FROM memory_collection c WHERE c.space_id = %(own_space)s AND {}
))"""


def moment(value: Any, name: str) -> datetime:
    """From Unix seconds or ISO 8601."""
    try:
        if type(value) in (int, float):
            return parse_time(datetime.fromtimestamp(value, UTC))
        return parse_time(value)
    except (ValueError, OverflowError, OSError):
        raise InvalidArgument(f"{name} must be Unix seconds or an ISO 8601 time.") from None


def names_a_scope(filters: Any) -> bool:
    """Whether all that passes must belong to some named entity. Nothing is read or erased else."""
    if not isinstance(filters, dict):
        return False
    for name, test in filters.items():
        if name in ("AND", "OR") and isinstance(test, list) and test:
            if (any if name == "AND" else all)(map(names_a_scope, test)):
                return True
        elif name in (*ENTITIES, "memory_ids"):
            tests = _tests(test)
            if any(sign in ("eq", "in") and value is not None for sign, value in tests):
                return True
    return False


def _tests(test: Any) -> list[tuple[str, Any]]:
    if isinstance(test, dict) and test:
        return list(test.items())
    return [("in" if isinstance(test, list) else "eq", test)]


def _listed(value: Any, name: str) -> list[Any]:
    if not isinstance(value, list):
        raise InvalidArgument(f"filters: {name} needs a list.")
    if len(value) > limits.PAGE_ITEMS:
        raise TooLarge(f"filters: a list may hold {limits.PAGE_ITEMS:,} values.")
    return value


def _unknown(sign: str, field: str, known: str) -> InvalidArgument:
    return InvalidArgument(f"filters: {field[:60]} takes {known}, and not {sign[:60]!r}.")


class Condition:
    """Only values vary in its SQL, and they travel in `params`. No part of it is ever null."""

    def __init__(self, filters: dict[str, Any]) -> None:
        self.params: dict[str, Any] = {}
        self._count = 0
        self.sql = self._all(filters)

    def _bind(self, value: Any) -> str:
        self.params[name := f"mem0_{len(self.params)}"] = value
        return f"%({name})s"

    def _all(self, filters: Any) -> str:
        if not isinstance(filters, dict):
            raise InvalidArgument('filters: each must be an object, such as {"user_id": "ana"}.')
        return f"({' AND '.join(self._parts(filters)) or 'true'})"

    def _parts(self, filters: dict[str, Any]) -> Iterator[str]:
        for name, test in filters.items():
            if name in ("AND", "OR", "NOT"):
                inner = [self._all(each) for each in (test if isinstance(test, list) else [test])]
                joined = " AND ".join(inner) or "true" if name == "AND" else " OR ".join(inner)
                yield f"{'NOT ' * (name == 'NOT')}({joined or 'false'})"
            elif name == "metadata":
                if not isinstance(test, dict):
                    raise InvalidArgument('filters: metadata needs an object, such as {"a": 1}.')
                yield from self._metadata([], test)
            elif name in _FIELDS:
                for sign, value in _tests(test):
                    self._counted()
                    yield self._test(name, sign, value)
            else:
                raise InvalidArgument(
                    f"filters: {name[:60]!r} is not a field. "
                    f"Use AND, OR, NOT, {', '.join(_FIELDS)}."
                )

    def _counted(self) -> None:
        self._count += 1
        if self._count > limits.CONDITIONS:
            raise TooLarge(f"filters may hold at most {limits.CONDITIONS} conditions.")

    def _test(self, name: str, sign: str, value: Any) -> str:
        if name in ENTITIES:
            return _IN_COLLECTIONS.format(self._entity(name, sign, value))
        if name in _TIMES:
            if sign not in _SIGNS:
                raise _unknown(sign, name, ", ".join(_SIGNS))
            return f"{_TIMES[name]} {_SIGNS[sign]} {self._bind(moment(value, name))}"
        if name == "keywords":
            return self._holds("m.text", "icontains" if sign == "eq" else sign, value, name)
        if name == "categories" and sign in ("contains", "icontains"):
            return (
                f"EXISTS (SELECT FROM unnest(m.tags) t WHERE {self._holds('t', sign, value, name)})"
            )
        if sign not in ("eq", "in"):
            raise _unknown(sign, name, "eq and in")
        values = self._bind([str(v) for v in (_listed(value, name) if sign == "in" else [value])])
        if name == "categories":
            return f"m.tags && {values}::text[]"
        return f"ARRAY[m.uid::text, m.external_id] && {values}::text[]"

    def _entity(self, name: str, sign: str, value: Any) -> str:
        if sign not in ("eq", "ne", "in", "nin"):
            raise _unknown(sign, name, "eq, ne, in and nin")
        if sign in ("eq", "ne") and (value is None or value == ANY):
            has = f"strpos(c.name, '/{name.removesuffix('_id')}=') > 0"
            return has if (sign == "eq") == (value == ANY) else f"NOT {has}"
        given = _listed(value, name) if sign in ("in", "nin") else [value]
        parts = self._bind([part(name, each) for each in given])
        return f"{'NOT ' * (sign in ('ne', 'nin'))}string_to_array(c.name, '/') && {parts}::text[]"

    def _holds(self, column: str, sign: str, value: Any, name: str) -> str:
        if sign not in ("contains", "icontains") or not isinstance(value, str):
            raise _unknown(sign, name, "a string, with contains or icontains")
        fold = "lower" if sign == "icontains" else ""
        return f"coalesce(strpos({fold}({column}), {fold}({self._bind(value)}::text)) > 0, false)"

    def _metadata(self, path: list[str], tests: dict[str, Any]) -> Iterator[str]:
        """Inside a field, a key is an operator if it is spelt as one, and else a deeper field."""
        for key, value in tests.items():
            self._counted()
            if path and key in _OPERATORS:
                yield self._compared(path, key, value)
            elif path and key.removeprefix("$") in _OPERATORS:
                raise _unknown(key, path[-1], ", ".join(_OPERATORS))
            elif isinstance(value, dict) and value:
                yield from self._metadata([*path, key], value)
            elif value == ANY:
                yield self._compared([*path, key], "ne", None)
            else:
                yield self._compared([*path, key], "eq", value)

    def _compared(self, path: list[str], sign: str, value: Any) -> str:
        field, name = f"coalesce(m.metadata #> {self._bind(path)}::text[], 'null')", path[-1]
        if sign in ("contains", "icontains"):
            return self._holds(f"nullif({field}, 'null') #>> '{{}}'", sign, value, name)
        if sign in ("in", "nin"):
            among = f"(SELECT jsonb_array_elements({self._bind(Jsonb(_listed(value, name)))}))"
            return f"{field} {'NOT ' * (sign == 'nin')}IN {among}"
        given = self._bind(Jsonb(value))
        alike = f"jsonb_typeof({field}) = jsonb_typeof({given}) AND " * (sign not in ("eq", "ne"))
        return f"({alike}{field} {_SIGNS[sign]} {given})"
