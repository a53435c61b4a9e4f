"""JSON in and out."""

import json
from typing import Any

import orjson
from django.http import HttpResponse

from core import limits
from core.errors import InvalidArgument

_HEADERS = {
    "Content-Type": "application/json",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}


def decode(body: bytes) -> Any:
    """Unlike orjson, `json` takes a BOM, UTF-16 and half of a surrogate pair."""
    if not body or body.isspace():
        return {}
    try:
        return json.loads(body)
    except RecursionError:
        problem = f"values may be nested at most {limits.NESTING} levels deep"
    except json.JSONDecodeError as error:
        problem = f"{error.msg} (line {error.lineno}, column {error.colno})"
    except UnicodeError:
        problem = "it is not UTF-8"
    except ValueError:
        problem = "a number has too many digits"
    raise InvalidArgument(f"The body cannot be read as JSON: {problem}.")


def encode(value: Any) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:
        # Metadata may hold an integer of more than 64 bits.
        return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()


def json_response(value: Any, status: int = 200) -> HttpResponse:
    return HttpResponse(encode(value), status=status, headers=_HEADERS)
