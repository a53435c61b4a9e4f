"""The base of every tool's input: strict about meaning, lenient about how clients spell it."""

import json
import math
import re
import types
from calendar import monthrange
from datetime import UTC, datetime, time
from functools import cache
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from core import limits
from core.errors import FerneryError, InvalidArgument, TooLarge
from core.ids import bare_id

# Postgres refuses NUL, and UTF-8 has no form for half of a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_BARE_DATE = re.compile(r"\d{4}-?\d\d-?\d\d")
_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:-(\d\d))?")
_SIZE_ERRORS = {"string_too_long", "too_long"}
_ERRORS_SHOWN = 5


def storable(value: Any, depth: int = 0) -> Any:
    """A copy of a JSON value that Postgres can hold."""
    if isinstance(value, str):
        return _UNSTORABLE.sub(lambda found: "" if found[0] == "\x00" else "\ufffd", value)
    if isinstance(value, float) and not math.isfinite(value):
        raise InvalidArgument("Numbers must be finite: NaN and Infinity cannot be stored.")
    if not isinstance(value, dict | list):
        return value
    if depth >= limits.NESTING:
        raise InvalidArgument(f"Values may be nested at most {limits.NESTING} levels deep.")
    if isinstance(value, list):
        return [storable(item, depth + 1) for item in value]
    return {storable(name): storable(item, depth + 1) for name, item in value.items()}


def parse_time(value: Any) -> datetime:
    """Read ISO 8601. No zone means UTC; a year, month or date means its first moment."""
    try:
        if isinstance(value, str):
            value = value.strip()
            if short := _YEAR_OR_MONTH.fullmatch(value):
                value = f"{short[1]}-{short[2] or '01'}-01"
            value = datetime.fromisoformat(value.upper())
        if not isinstance(value, datetime):
            raise ValueError
        moment = value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise ValueError("must be an ISO 8601 time, such as 2025-03-14T09:30:00Z") from None
    if not 1 < moment.year < 9999:
        raise ValueError("must lie between the years 2 and 9998")
    return moment


def _parse_end(value: Any) -> datetime:
    moment = parse_time(value)
    given = value.strip() if isinstance(value, str) else ""
    if short := _YEAR_OR_MONTH.fullmatch(given):
        month = int(short[2] or 12)
        moment = moment.replace(month=month, day=monthrange(moment.year, month)[1])
    return (
        datetime.combine(moment, time.max, UTC) if short or _BARE_DATE.fullmatch(given) else moment
    )


Time = Annotated[datetime, BeforeValidator(parse_time)]
EndTime = Annotated[datetime, BeforeValidator(_parse_end)]
"""An inclusive end: a bare date, month or year takes in the whole of it."""
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.NAME_CHARS),
    Field(coerce_numbers_to_str=True),
]
LongName = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.LONG_NAME_CHARS)
]
Id = Annotated[Name, AfterValidator(bare_id)]


def _container(annotation: Any) -> type | None:
    """`list` or `dict`, if that is what the annotation asks for."""
    origin = get_origin(annotation) or annotation
    if origin in (Union, types.UnionType, Annotated):
        return _container(get_args(annotation)[0])
    return origin if origin in (list, dict) else None


@cache
def _container_fields(model: type[BaseModel]) -> dict[str, type]:
    found = {name: _container(field.annotation) for name, field in model.model_fields.items()}
    return {name: container for name, container in found.items() if container}


@cache
def _defaulted(model: type[BaseModel]) -> set[str]:
    """The fields for which null can only mean their default."""
    fields = model.model_fields.items()
    return {name for name, field in fields if not field.is_required() and field.default is not None}


def _unwrap(value: Any, container: type) -> Any:
    if value == "":
        return container()
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            value = storable(json.loads(value))
        except (ValueError, RecursionError):
            return [value] if container is list else value
    return [value] if container is list and not isinstance(value, list) else value


class Arguments(BaseModel):
    """Unknown arguments are refused, so that a misspelt filter never widens a call."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _read_loose_containers(cls, given: Any) -> Any:
        """Some MCP clients send a list or object as a JSON string, or one value for a list."""
        if not isinstance(given, dict):
            return given
        if None in given.values():
            given = {n: v for n, v in given.items() if v is not None or n not in _defaulted(cls)}
        return given | {
            name: _unwrap(given[name], container)
            for name, container in _container_fields(cls).items()
            if given.get(name) is not None
        }


A = TypeVar("A", bound=Arguments)


def parse_arguments(model: type[A], given: Any) -> A:
    if not isinstance(given, dict):
        raise InvalidArgument("Send the arguments as a JSON object.")
    try:
        return model.model_validate(storable(given))
    except ValidationError as error:
        raise _translate(error.errors(include_url=False)) from None


def _translate(problems: list[ErrorDetails]) -> FerneryError:
    lines = [_describe(problem) for problem in problems[:_ERRORS_SHOWN]]
    if len(problems) > _ERRORS_SHOWN:
        lines.append(f"and {len(problems) - _ERRORS_SHOWN} more")
    too_large = any(problem["type"] in _SIZE_ERRORS for problem in problems)
    return (TooLarge if too_large else InvalidArgument)("; ".join(lines) + ".")


def _describe(problem: ErrorDetails) -> str:
    path = "".join(f"[{p}]" if isinstance(p, int) else f".{p[:60]}" for p in problem["loc"])
    message = {
        "missing": "is required",
        "extra_forbidden": "is not an argument of this tool; check its spelling",
    }.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
    return f"{path.lstrip('.')}: {message}" if path else message
