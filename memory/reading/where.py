"""The `where` filter on metadata, as SQL."""

from typing import Any

from psycopg.types.json import Jsonb

from core import limits
from core.errors import InvalidArgument, TooLarge

_ORDERINGS = {"gt": ">", "gte": ">=", "lt": "<", "lte": "<="}
_OPERATORS = ("eq", "ne", *_ORDERINGS, "in")


def metadata_conditions(where: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """A missing field equals null. A dotted name is a field of that name, or else a path."""
    tests = [
        (name, operator, value)
        for name, test in where.items()
        for operator, value in (test if isinstance(test, dict) and test else {"eq": test}).items()
    ]
    if len(tests) > limits.CONDITIONS:
        raise TooLarge(f"`where` may hold at most {limits.CONDITIONS} conditions.")
    conditions = []
    params: dict[str, Any] = {}
    for index, (name, operator, value) in enumerate(tests):
        _check(name, operator, value)
        field = f"coalesce(m.metadata -> %(n{index})s::text, m.metadata #> %(p{index})s, 'null')"
        given = f"%(v{index})s"
        params |= {f"n{index}": name, f"p{index}": name.split("."), f"v{index}": Jsonb(value)}
        if operator == "in":
            conditions.append(f"{field} IN (SELECT jsonb_array_elements({given}))")
        elif operator in _ORDERINGS:
            same_type = f"jsonb_typeof({field}) = jsonb_typeof({given})"
            conditions.append(f"{same_type} AND {field} {_ORDERINGS[operator]} {given}")
        else:
            conditions.append(f"{field} {'=' if operator == 'eq' else '<>'} {given}")
    return conditions, params


def _check(name: str, operator: str, value: Any) -> None:
    place = f"where.{name[:60]}"
    if operator not in _OPERATORS:
        raise InvalidArgument(
            f"{place}: {operator[:60]!r} is not an operator. Use {', '.join(_OPERATORS)}."
        )
    if operator == "in" and not isinstance(value, list):
        raise InvalidArgument(f"{place}: 'in' needs a list of values.")
    if operator in _ORDERINGS and type(value) not in (int, float, str):
        raise InvalidArgument(f"{place}: {operator!r} needs a number or a string.")
