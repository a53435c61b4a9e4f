"""The YAML or TOML fields at the top of a Markdown note."""

import json
import re
import tomllib
from typing import Any

import yaml

_FENCED = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.S | re.M)
_MOST_CHARS = 20_000
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{0,14}[1-9])?")


def split_front_matter(note: str) -> tuple[dict[str, Any], str]:
    """Its fields, fit for JSON, and the text after them. What gives no fields stays text."""
    if not (found := _FENCED.match(note)) or len(found[2]) > _MOST_CHARS:
        return {}, note
    try:
        if found[1] == "+++":
            as_json = json.dumps(tomllib.loads(found[2]), default=str)
            fields = json.loads(as_json, parse_constant=str)
        else:
            fields = _Values().of(yaml.compose(found[2], yaml.SafeLoader))
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}, f"{found[2]}\n{note[found.end() :]}"
    return (fields, note[found.end() :]) if isinstance(fields, dict) else ({}, note)


class _Values:
    """Values as they were written: YAML itself reads the title No as false, and 12:30 as 750."""

    def __init__(self) -> None:
        self._room = _MOST_CHARS

    def of(self, node: yaml.Node | None) -> Any:
        if node is None:
            return None
        # An alias counts each time it is used, so a few lines cannot grow into gigabytes.
        self._room -= 1 + len(node.value)
        if self._room < 0:
            raise ValueError("too large")
        if isinstance(node, yaml.MappingNode):
            return {str(self.of(key)): self.of(value) for key, value in node.value}
        if isinstance(node, yaml.SequenceNode):
            match [self.of(each) for each in node.value]:
                case [[str(target)]]:
                    return f"[[{target}]]"  # A wiki link with no quotes around it.
                case items:
                    return items
        kind = node.tag.rpartition(":")[2]
        if kind == "bool" and node.value.lower() in ("true", "false"):
            return node.value.lower() == "true"
        if kind in ("int", "float") and _NUMBER.fullmatch(node.value):
            return json.loads(node.value)
        return None if kind == "null" else node.value
