"""JSON as exports write it."""

from typing import Any

import orjson


def to_json(value: Any) -> bytes:
    try:
        return orjson.dumps(value, option=orjson.OPT_UTC_Z)
    except orjson.JSONEncodeError:
        return orjson.dumps(_as_sent(value), option=orjson.OPT_UTC_Z)


def _as_sent(value: Any) -> Any:
    """Postgres gives 1e22 back as a whole number, which is too long for most readers of JSON."""
    if isinstance(value, dict):
        return {name: _as_sent(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_as_sent(each) for each in value]
    return float(value) if isinstance(value, int) and not -(2**63) <= value < 2**64 else value
