"""mem0's scopes, as names of collections: `mem0/user=ana/run=7/`.

Duplicates, conflicts and derived facts never cross collections, so they never cross scopes.
"""

import re
from collections.abc import Mapping
from urllib.parse import quote, unquote

from core import limits
from core.errors import InvalidArgument, TooLarge

PREFIX = "mem0/"
ENTITIES = ("user_id", "agent_id", "app_id", "run_id")
SOURCE = "mem0"
"""Of imported memories, whose external ids are the ids that they had."""

_RESERVED = re.compile(r"[%/\s\x00-\x1f]")
_PART = re.compile(r"(?<=/)(user|agent|app|run)=([^/]+)(?=/)")


def entity_id(entity: str, value: object) -> str:
    if type(value) not in (str, int) or value in ("", "*"):
        raise InvalidArgument(f"{entity} must be a string, and neither empty nor '*'.")
    return str(value)


def part(entity: str, value: object) -> str:
    """What stands between two slashes in the name of every collection of that entity."""
    escaped = _RESERVED.sub(lambda found: quote(found[0], safe=""), entity_id(entity, value))
    return f"{entity.removesuffix('_id')}={escaped}"


def collection_of(scope: Mapping[str, object]) -> str:
    parts = [part(name, scope[name]) for name in ENTITIES if scope.get(name) is not None]
    name = PREFIX + "".join(f"{each}/" for each in parts)
    if len(name) > limits.NAME_CHARS:
        raise TooLarge(
            f"The ids of one scope make a name of {len(name)} characters, and it may have "
            f"{limits.NAME_CHARS}. Use shorter ids."
        )
    return name


def scope_in(collection: str) -> dict[str, str]:
    found = _PART.findall(collection) if collection.startswith(PREFIX) else []
    return {f"{kind}_id": unquote(value) for kind, value in found}
